"""What the annotator, the campaign, the report and notebooks share to show things."""
