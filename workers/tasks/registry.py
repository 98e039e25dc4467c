"""The task for each kind of job. Importing this loads torch, so only workers do."""

from workers.jobs.records import Kind
from workers.jobs.worker import Task
from workers.tasks import batch, questions, training

TASKS: dict[Kind, Task] = {
    "scenario": questions.answer_scenario,
    "hubverse": questions.export_hubverse,
    "comparison": questions.answer_comparison,
    "attribution": questions.answer_attribution,
    "recommendation": questions.answer_recommendation,
    "batch": batch.run_chunk,
    "training": training.train_model,
    "evaluation": training.evaluate_training,
}
