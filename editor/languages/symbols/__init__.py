"""What each name in a project stands for, by syntax trees alone. docs/development.md lists the captures."""
