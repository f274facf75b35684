"""Speed, each figure beside a peer that is timed in the same run. See docs/performance.md."""
