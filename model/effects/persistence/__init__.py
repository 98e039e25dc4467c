"""Effects without contagion: a policy moves the outcome's level, amid noise that persists."""
