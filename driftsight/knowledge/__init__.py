"""What is known outside the user's data: the meanings of words, and pictures of things."""
