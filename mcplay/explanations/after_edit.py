"""Why a run whose map was edited has yet to find its way again."""

from mcplay.training.run import Run

_PATIENCE = 1000  # episodes


def about_the_edit(run: Run) -> str:
    """Nothing, unless the greedy policy is stuck for a reason that comes of the edit."""
    if not run.map_changes or run.score().finishes:
        return ""
    how = run.settings.how
    if how.weighs_returns and not run.settings.stretch:
        return (
            "It is stuck: it learns only from the greedy moves that end an episode, so from a loop "
            "only if cut short in it. Stretch 4 would learn on the way."
        )
    if run.episodes - run.changed_at > _PATIENCE:
        return ""
    learns = "after every step" if how.one_step else "from the returns that follow"
    return f"Its best play may never finish on the new map. It corrects its table {learns}."
