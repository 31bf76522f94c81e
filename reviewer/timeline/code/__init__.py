"""Code on the timeline. It only says which characters look how, so the text and its offsets stay as they are."""
