"""What an agent did to files, through a shell or a file tool, and which of them were its own."""
