"""The one durable mechanism: a chat turn, a delivery, a scan and a merge are all jobs."""

from gugabobo.jobs.job import Job
from gugabobo.jobs.queue import JobKind, enqueue
from gugabobo.jobs.schedule import Schedule, schedule_lane

__all__ = ["Job", "JobKind", "Schedule", "enqueue", "schedule_lane"]
