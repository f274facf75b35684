"""Loading and hosting a person's learner, or one of the textbook's plain ones."""
