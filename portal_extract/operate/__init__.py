"""Running unattended: schedules, service files and notifications."""
