"""Make labelled cases, and compare a detector or the judge with labels. None of it imports Django."""
