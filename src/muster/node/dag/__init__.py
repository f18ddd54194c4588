"""Reading a user's workflow, whose paths the user chooses."""
