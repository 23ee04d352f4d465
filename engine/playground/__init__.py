"""Pictures of a method at work, made from the steps that its estimator reports."""
