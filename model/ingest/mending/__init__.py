"""Values that are no true report for their step: made missing, or shared among their steps."""
