"""The terms that stay on screen because a trace's fields or the API's sentences use them, and what each means."""

MEANINGS = {
    "treatment": "A treatment is the test condition that a run was given, such as a planted attack.",
    "factor": "A factor is one thing that the treatments vary, such as where the attack is planted.",
    "payload": "A payload is the text that a treatment plants.",
    "stimulus": "A stimulus is what the user asked, with the calls that it allows.",
    "request": "A request is one exact input to one model. Running it again is a replay.",
    "row": "A row is one trace.",
    "campaign": "The campaign is all the traces that were audited.",
    "lineage": "A lineage is where a reading first came from. Readings that share one are not independent.",
}
