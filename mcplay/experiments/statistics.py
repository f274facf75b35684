from mcplay.statistics import Mean

__all__ = ["Mean"]
