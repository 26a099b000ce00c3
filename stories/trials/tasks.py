from uuid import UUID

from loopsite.celery import app
from stories.trials import execution, services


@app.task(name=services.TASK_NAME)
def execute_preflight(trial_id: str) -> None:
    execution.execute_preflight(UUID(trial_id))
