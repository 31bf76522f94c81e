from django.dispatch import Signal

# Sent with `project_id`, `trace_ids` and `again`, inside the transaction that stores findings.
# `again` is true on rescoring, and when a finding is added or taken back.
traces_scored = Signal()
