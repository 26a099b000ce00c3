from stories.trials import services

CHORES = [(services.enqueue_due_preflights, 3)]
