"""Why a run or a choice came out as it did, in sentences that fit its own numbers."""
