"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None
INTEGER = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "approvals",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("payload", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("status", sa.String(32), nullable=False),
        sa.Column("only_person", INTEGER, nullable=True),
        sa.Column("only_conversation", sa.Text(), nullable=True),
        sa.Column("expires_at", sa.Double(), nullable=True),
        sa.Column("actor_platform", sa.Text(), nullable=True),
        sa.Column("actor_user_id", sa.Text(), nullable=True),
        sa.Column("decided_at", sa.Double(), nullable=True),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_approvals")),
    )
    op.create_index(op.f("ix_approvals_kind_id"), "approvals", ["kind", "id"], unique=False)
    op.create_index(
        op.f("ix_approvals_kind_subject"), "approvals", ["kind", "subject"], unique=False
    )
    op.create_index(op.f("ix_approvals_status_id"), "approvals", ["status", "id"], unique=False)
    op.create_index(op.f("ix_approvals_status_kind"), "approvals", ["status", "kind"], unique=False)
    op.create_table(
        "audit_logs",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("detail", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_audit_logs")),
    )
    op.create_table(
        "blocked_groups",
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("chat_id", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("platform", "chat_id", name=op.f("pk_blocked_groups")),
    )
    op.create_table(
        "chat_allowances",
        sa.Column("conversation_id", sa.Text(), nullable=False),
        sa.Column("minute_began", sa.Double(), nullable=False),
        sa.Column("this_minute", INTEGER, nullable=False),
        sa.Column("day", sa.Text(), nullable=False),
        sa.Column("this_day", INTEGER, nullable=False),
        sa.PrimaryKeyConstraint("conversation_id", name=op.f("pk_chat_allowances")),
    )
    op.create_table(
        "comment_cursors",
        sa.Column("repo", sa.Text(), nullable=False),
        sa.Column("since", sa.Double(), nullable=False),
        sa.Column("last_id", INTEGER, nullable=False),
        sa.PrimaryKeyConstraint("repo", name=op.f("pk_comment_cursors")),
    )
    op.create_table(
        "conversations",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("updated_at", sa.Double(), nullable=False),
        sa.Column("edition", sa.Text(), nullable=False),
        sa.Column("size", INTEGER, nullable=False),
        sa.Column("indexed", INTEGER, nullable=False),
        sa.Column("fresh_from", INTEGER, nullable=False),
        sa.Column("summarised", INTEGER, nullable=False),
        sa.Column("unsummarised_tokens", INTEGER, nullable=False),
        sa.Column("window_from", INTEGER, nullable=False),
        sa.Column("window_tokens", INTEGER, nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("summary_updated_at", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_conversations")),
    )
    op.create_table(
        "dashboard_passes",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("is_link", sa.Boolean(), nullable=False),
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_dashboard_passes")),
        sa.UniqueConstraint("digest", name=op.f("uq_dashboard_passes_digest")),
    )
    op.create_table(
        "day_spend",
        sa.Column("day", sa.Text(), nullable=False),
        sa.Column("total_usd", sa.Double(), nullable=False),
        sa.Column("guests_usd", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("day", name=op.f("pk_day_spend")),
    )
    op.create_table(
        "deliveries",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("chat_id", sa.Text(), nullable=False),
        sa.Column("is_group", sa.Boolean(), nullable=False),
        sa.Column("thread_id", sa.Text(), nullable=True),
        sa.Column("message", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("topic", sa.Text(), nullable=True),
        sa.Column("once", sa.Boolean(), nullable=False),
        sa.Column("status", sa.String(32), nullable=False),
        sa.Column("parts_sent", INTEGER, nullable=False),
        sa.Column("sent_at", sa.Double(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_deliveries")),
    )
    op.create_index(
        "ix_deliveries_notices",
        "deliveries",
        ["id"],
        unique=False,
        sqlite_where=sa.text("topic IS NOT NULL"),
        postgresql_where=sa.text("topic IS NOT NULL"),
    )
    op.create_index(op.f("ix_deliveries_status_id"), "deliveries", ["status", "id"], unique=False)
    op.create_index(op.f("ix_deliveries_topic"), "deliveries", ["topic"], unique=False)
    op.create_table(
        "digests",
        sa.Column("day", sa.Text(), nullable=False),
        sa.Column("until", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("day", name=op.f("pk_digests")),
    )
    op.create_table(
        "feedbacks",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("status", sa.String(32), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_feedbacks")),
    )
    op.create_table(
        "handled_triggers",
        sa.Column("key", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_handled_triggers")),
    )
    op.create_table(
        "jobs",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("queue", sa.Text(), nullable=False),
        sa.Column("args", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("key", sa.Text(), nullable=True),
        sa.Column("lane", sa.Text(), nullable=True),
        sa.Column("subject", sa.Text(), nullable=True),
        sa.Column("root_id", INTEGER, nullable=True),
        sa.Column("on_failure", sa.Text(), nullable=True),
        sa.Column("status", sa.String(32), nullable=False),
        sa.Column("run_at", sa.Double(), nullable=False),
        sa.Column("attempts", INTEGER, nullable=False),
        sa.Column("max_attempts", INTEGER, nullable=False),
        sa.Column("worker", sa.Text(), nullable=True),
        sa.Column("lease_token", sa.Text(), nullable=True),
        sa.Column("lease_until", sa.Double(), nullable=True),
        sa.Column("cancel_requested", sa.Boolean(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=True),
        sa.Column("finished_at", sa.Double(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.Column("result", sa.JSON(none_as_null=True), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_jobs")),
        sa.UniqueConstraint("key", name=op.f("uq_jobs_key")),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_jobs_due", "jobs", ["status", "queue", "run_at"], unique=False)
    op.create_index("ix_jobs_lane", "jobs", ["lane", "status", "id"], unique=False)
    op.create_index(
        "ix_jobs_lane_head",
        "jobs",
        ["lane"],
        unique=True,
        sqlite_where=sa.text("status IN ('queued', 'running')"),
        postgresql_where=sa.text("status IN ('queued', 'running')"),
    )
    op.create_index(op.f("ix_jobs_root_id"), "jobs", ["root_id"], unique=False)
    op.create_index(op.f("ix_jobs_subject"), "jobs", ["subject"], unique=False)
    op.create_index(
        "ix_jobs_work",
        "jobs",
        ["id"],
        unique=False,
        sqlite_where=sa.text("subject IS NOT NULL"),
        postgresql_where=sa.text("subject IS NOT NULL"),
    )
    op.create_table(
        "memory_items",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("memory_type", sa.Text(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("importance", INTEGER, nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("updated_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_memory_items")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_memory_items_subject"), "memory_items", ["subject"], unique=False)
    op.create_table(
        "messages",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("conversation_id", sa.Text(), nullable=False),
        sa.Column("position", INTEGER, nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("tokens", INTEGER, nullable=False),
        sa.Column("wire", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_messages")),
    )
    op.create_index(
        op.f("ix_messages_conversation_id_position"),
        "messages",
        ["conversation_id", "position"],
        unique=False,
    )
    op.create_table(
        "model_calls",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("purpose", sa.Text(), nullable=False),
        sa.Column("task_id", INTEGER, nullable=True),
        sa.Column("person_id", INTEGER, nullable=True),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("input_tokens", INTEGER, nullable=False),
        sa.Column("output_tokens", INTEGER, nullable=False),
        sa.Column("cached_tokens", INTEGER, nullable=False),
        sa.Column("cost_usd", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_model_calls")),
    )
    op.create_index(op.f("ix_model_calls_created_at"), "model_calls", ["created_at"], unique=False)
    op.create_index(op.f("ix_model_calls_task_id"), "model_calls", ["task_id"], unique=False)
    op.create_table(
        "persons",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("display_name", sa.Text(), nullable=False),
        sa.Column("merged_into_person_id", INTEGER, nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_persons")),
    )
    op.create_index(
        op.f("ix_persons_merged_into_person_id"), "persons", ["merged_into_person_id"], unique=False
    )
    op.create_table(
        "policy_copies",
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("revision", sa.Text(), nullable=False),
        sa.Column("files", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("saved_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("source", name=op.f("pk_policy_copies")),
    )
    op.create_table(
        "pull_requests",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("repo", sa.Text(), nullable=False),
        sa.Column("number", INTEGER, nullable=False),
        sa.Column("improvement_id", INTEGER, nullable=True),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("author", sa.Text(), nullable=False),
        sa.Column("status", sa.String(32), nullable=False),
        sa.Column("head_sha", sa.Text(), nullable=False),
        sa.Column("head_branch", sa.Text(), nullable=False),
        sa.Column("base_branch", sa.Text(), nullable=False),
        sa.Column("merged_sha", sa.Text(), nullable=True),
        sa.Column("files", INTEGER, nullable=False),
        sa.Column("additions", INTEGER, nullable=False),
        sa.Column("deletions", INTEGER, nullable=False),
        sa.Column("checks_status", sa.Text(), nullable=False),
        sa.Column("why", sa.Text(), nullable=False),
        sa.Column("changes", sa.Text(), nullable=False),
        sa.Column("proof", sa.Text(), nullable=False),
        sa.Column("flags", sa.JSON(), nullable=False),
        sa.Column("revisions", sa.JSON(), nullable=False),
        sa.Column("shared", sa.Boolean(), nullable=False),
        sa.Column("paths", sa.JSON(), nullable=False),
        sa.Column("protected_paths", sa.JSON(), nullable=False),
        sa.Column("listed_for", sa.Text(), nullable=False),
        sa.Column("built_sha", sa.Text(), nullable=True),
        sa.Column("cost_usd", sa.Double(), nullable=False),
        sa.Column("review_verdict", sa.Text(), nullable=False),
        sa.Column("reviewed_sha", sa.Text(), nullable=True),
        sa.Column("card_after", sa.Double(), nullable=True),
        sa.Column("merging", sa.Boolean(), nullable=False),
        sa.Column("rejected", sa.Boolean(), nullable=False),
        sa.Column("corrections", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_pull_requests")),
        sa.UniqueConstraint("repo_id", "number", name=op.f("uq_pull_requests_repo_id_number")),
    )
    op.create_index(
        op.f("ix_pull_requests_improvement_id"), "pull_requests", ["improvement_id"], unique=False
    )
    op.create_index(
        op.f("ix_pull_requests_status_id"), "pull_requests", ["status", "id"], unique=False
    )
    op.create_index(
        op.f("ix_pull_requests_status_number"), "pull_requests", ["status", "number"], unique=False
    )
    op.create_table(
        "pull_review_verdicts",
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("number", INTEGER, nullable=False),
        sa.Column("sha", sa.Text(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("repo_id", "number", name=op.f("pk_pull_review_verdicts")),
    )
    op.create_table(
        "search_postings",
        sa.Column("conversation_id", sa.Text(), nullable=False),
        sa.Column("term", sa.Text(), nullable=False),
        sa.Column("block", INTEGER, nullable=False),
        sa.Column("positions", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint(
            "conversation_id", "term", "block", name=op.f("pk_search_postings")
        ),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "switches_off",
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_switches_off")),
    )
    op.create_table(
        "tasks",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("kind", sa.String(32), nullable=False),
        sa.Column("repo", sa.Text(), nullable=False),
        sa.Column("number", INTEGER, nullable=True),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("project", sa.Text(), nullable=False),
        sa.Column("agent", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("status", sa.String(32), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("reported_success", sa.Boolean(), nullable=True),
        sa.Column("turns", INTEGER, nullable=False),
        sa.Column("input_tokens", INTEGER, nullable=False),
        sa.Column("output_tokens", INTEGER, nullable=False),
        sa.Column("cost_usd", sa.Double(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=True),
        sa.Column("finished_at", sa.Double(), nullable=True),
        sa.Column("on_finish", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_tasks")),
    )
    op.create_index(op.f("ix_tasks_created_at"), "tasks", ["created_at"], unique=False)
    op.create_index(
        "ix_tasks_figures",
        "tasks",
        [
            "project",
            "created_at",
            "model",
            "source",
            "kind",
            "status",
            "reported_success",
            "input_tokens",
            "output_tokens",
            "cost_usd",
        ],
        unique=False,
    )
    op.create_index(
        op.f("ix_tasks_model_created_at"), "tasks", ["model", "created_at"], unique=False
    )
    op.create_index(op.f("ix_tasks_project_id"), "tasks", ["project", "id"], unique=False)
    op.create_index(op.f("ix_tasks_repo_number"), "tasks", ["repo", "number"], unique=False)
    op.create_index(
        op.f("ix_tasks_source_created_at"), "tasks", ["source", "created_at"], unique=False
    )
    op.create_index(op.f("ix_tasks_status_id"), "tasks", ["status", "id"], unique=False)
    op.create_table(
        "ticks",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("slot", INTEGER, nullable=False),
        sa.PrimaryKeyConstraint("name", name=op.f("pk_ticks")),
    )
    op.create_table(
        "workers",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("queues", sa.JSON(), nullable=False),
        sa.Column("seen_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_workers")),
    )
    op.create_table(
        "assignments",
        sa.Column("task_id", INTEGER, nullable=False),
        sa.Column("stage", sa.String(32), nullable=False),
        sa.Column("project", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("plan", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("comment_id", INTEGER, nullable=True),
        sa.Column("shown", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["task_id"], ["tasks.id"], name=op.f("fk_assignments_task_id")),
        sa.PrimaryKeyConstraint("task_id", name=op.f("pk_assignments")),
    )
    op.create_index(op.f("ix_assignments_stage"), "assignments", ["stage"], unique=False)
    op.create_table(
        "channel_accounts",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("person_id", INTEGER, nullable=False),
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("role", sa.String(32), nullable=False),
        sa.Column("wrong_codes", INTEGER, nullable=False),
        sa.Column("wrong_code_at", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["person_id"], ["persons.id"], name=op.f("fk_channel_accounts_person_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_channel_accounts")),
        sa.UniqueConstraint(
            "platform", "user_id", name=op.f("uq_channel_accounts_platform_user_id")
        ),
    )
    op.create_index(
        op.f("ix_channel_accounts_person_id"), "channel_accounts", ["person_id"], unique=False
    )
    op.create_table(
        "code_review_runs",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("repository_id", INTEGER, nullable=False),
        sa.Column("github_owner", sa.Text(), nullable=False),
        sa.Column("github_repo", sa.Text(), nullable=False),
        sa.Column("pr_number", INTEGER, nullable=False),
        sa.Column("head_sha", sa.Text(), nullable=False),
        sa.Column("request", sa.Text(), nullable=False),
        sa.Column("instructions", sa.Text(), nullable=False),
        sa.Column("requested_model", sa.Text(), nullable=False),
        sa.Column("task_id", INTEGER, nullable=False),
        sa.Column("guest", sa.Boolean(), nullable=False),
        sa.Column("job_id", INTEGER, nullable=False),
        sa.Column("status", sa.String(32), nullable=False),
        sa.Column("attempt_count", INTEGER, nullable=False),
        sa.Column("review_id", INTEGER, nullable=True),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("verdict", sa.Text(), nullable=False),
        sa.Column("findings_count", INTEGER, nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("cost_usd", sa.Double(), nullable=False),
        sa.Column("last_error", sa.Text(), nullable=True),
        sa.Column("finished_at", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["task_id"], ["tasks.id"], name=op.f("fk_code_review_runs_task_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_code_review_runs")),
        sa.UniqueConstraint(
            "repository_id",
            "pr_number",
            "head_sha",
            "request",
            name=op.f("uq_code_review_runs_repository_id_pr_number_head_sha_request"),
        ),
    )
    op.create_index(
        op.f("ix_code_review_runs_status"), "code_review_runs", ["status"], unique=False
    )
    op.create_table(
        "deployment_records",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("pull_request_id", INTEGER, nullable=True),
        sa.Column("environment", sa.Text(), nullable=False),
        sa.Column("target_revision", sa.Text(), nullable=False),
        sa.Column("deployed_revision", sa.Text(), nullable=True),
        sa.Column("status", sa.String(32), nullable=False),
        sa.Column("detail", sa.Text(), nullable=False),
        sa.Column("updated_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["pull_request_id"],
            ["pull_requests.id"],
            name=op.f("fk_deployment_records_pull_request_id"),
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_deployment_records")),
    )
    op.create_index(
        op.f("ix_deployment_records_target_revision"),
        "deployment_records",
        ["target_revision"],
        unique=False,
    )
    op.create_index(
        op.f("ix_deployment_records_updated_at"), "deployment_records", ["updated_at"], unique=False
    )
    op.create_table(
        "github_issue_runs",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("repo", sa.Text(), nullable=False),
        sa.Column("issue_number", INTEGER, nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("content_hash", sa.Text(), nullable=False),
        sa.Column("stamp", sa.Text(), nullable=False),
        sa.Column("frozen_hash", sa.Text(), nullable=True),
        sa.Column("task_id", INTEGER, nullable=False),
        sa.Column("status", sa.String(32), nullable=False),
        sa.Column("worthwhile", sa.Boolean(), nullable=True),
        sa.Column("confidence", sa.Double(), nullable=True),
        sa.Column("rationale", sa.Text(), nullable=False),
        sa.Column("provider", sa.Text(), nullable=False),
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("improvement_id", INTEGER, nullable=True),
        sa.Column("pr_number", INTEGER, nullable=True),
        sa.Column("last_error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["task_id"], ["tasks.id"], name=op.f("fk_github_issue_runs_task_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_github_issue_runs")),
        sa.UniqueConstraint(
            "repo_id",
            "issue_number",
            "content_hash",
            name=op.f("uq_github_issue_runs_repo_id_issue_number_content_hash"),
        ),
    )
    op.create_index(
        op.f("ix_github_issue_runs_improvement_id"),
        "github_issue_runs",
        ["improvement_id"],
        unique=False,
    )
    op.create_table(
        "improvement_reflections",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("pull_request_id", INTEGER, nullable=False),
        sa.Column("improvement_id", INTEGER, nullable=True),
        sa.Column("repo_id", INTEGER, nullable=False),
        sa.Column("outcome", sa.String(32), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("lessons", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["pull_request_id"],
            ["pull_requests.id"],
            name=op.f("fk_improvement_reflections_pull_request_id"),
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_improvement_reflections")),
    )
    op.create_index(
        op.f("ix_improvement_reflections_pull_request_id"),
        "improvement_reflections",
        ["pull_request_id"],
        unique=False,
    )
    op.create_index(
        op.f("ix_improvement_reflections_repo_id"),
        "improvement_reflections",
        ["repo_id"],
        unique=False,
    )
    op.create_table(
        "improvement_tasks",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("task_id", INTEGER, nullable=False),
        sa.Column("feedback_id", INTEGER, nullable=True),
        sa.Column("scope", sa.Text(), nullable=False),
        sa.Column("risk", sa.Text(), nullable=False),
        sa.Column("brief", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("approval_status", sa.String(32), nullable=False),
        sa.Column("runner_status", sa.String(32), nullable=False),
        sa.Column("ship", sa.Boolean(), nullable=False),
        sa.Column("inspected", sa.Boolean(), nullable=False),
        sa.Column("branch_name", sa.Text(), nullable=False),
        sa.Column("start_sha", sa.Text(), nullable=True),
        sa.Column("merged_sha", sa.Text(), nullable=True),
        sa.Column("patch", sa.Text(), nullable=True),
        sa.Column("report", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("verdict", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("repairs", INTEGER, nullable=False),
        sa.Column("produced_at", sa.Double(), nullable=True),
        sa.Column("pr_number", INTEGER, nullable=True),
        sa.ForeignKeyConstraint(
            ["feedback_id"], ["feedbacks.id"], name=op.f("fk_improvement_tasks_feedback_id")
        ),
        sa.ForeignKeyConstraint(
            ["task_id"], ["tasks.id"], name=op.f("fk_improvement_tasks_task_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_improvement_tasks")),
        sa.UniqueConstraint("task_id", name=op.f("uq_improvement_tasks_task_id")),
    )
    op.create_index(
        op.f("ix_improvement_tasks_runner_status"),
        "improvement_tasks",
        ["runner_status"],
        unique=False,
    )
    op.create_table(
        "outbound_drafts",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("approval_id", INTEGER, nullable=True),
        sa.Column("conversation_id", sa.Text(), nullable=False),
        sa.Column("actor_platform", sa.Text(), nullable=False),
        sa.Column("actor_user_id", sa.Text(), nullable=False),
        sa.Column("report_to", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("kind", sa.String(32), nullable=False),
        sa.Column("recipient", sa.Text(), nullable=False),
        sa.Column("content", sa.Text(), nullable=False),
        sa.Column("details", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.Column("status", sa.String(32), nullable=False),
        sa.Column("error", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["approval_id"], ["approvals.id"], name=op.f("fk_outbound_drafts_approval_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_outbound_drafts")),
        sa.UniqueConstraint("approval_id", name=op.f("uq_outbound_drafts_approval_id")),
    )
    op.create_index(
        op.f("ix_outbound_drafts_conversation_id"),
        "outbound_drafts",
        ["conversation_id"],
        unique=False,
    )
    op.create_table(
        "project_ticks",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("project", sa.Text(), nullable=False),
        sa.Column("outcome", sa.String(32), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("task_id", INTEGER, nullable=True),
        sa.Column("notes", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["task_id"], ["tasks.id"], name=op.f("fk_project_ticks_task_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_project_ticks")),
    )
    op.create_index(
        op.f("ix_project_ticks_created_at"), "project_ticks", ["created_at"], unique=False
    )
    op.create_index(
        op.f("ix_project_ticks_project_id"), "project_ticks", ["project", "id"], unique=False
    )
    op.create_table(
        "repairs",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("pull_request_id", INTEGER, nullable=False),
        sa.Column("cause", sa.Text(), nullable=False),
        sa.Column("improvement_id", INTEGER, nullable=True),
        sa.ForeignKeyConstraint(
            ["pull_request_id"], ["pull_requests.id"], name=op.f("fk_repairs_pull_request_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_repairs")),
    )
    op.create_index(
        op.f("ix_repairs_pull_request_id_cause"),
        "repairs",
        ["pull_request_id", "cause"],
        unique=True,
    )
    op.create_table(
        "sent_messages",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("delivery_id", INTEGER, nullable=False),
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("chat_id", sa.Text(), nullable=False),
        sa.Column("message_id", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["delivery_id"],
            ["deliveries.id"],
            name=op.f("fk_sent_messages_delivery_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sent_messages")),
    )
    op.create_index(
        op.f("ix_sent_messages_delivery_id"), "sent_messages", ["delivery_id"], unique=False
    )
    op.create_index(
        op.f("ix_sent_messages_platform_chat_id_message_id"),
        "sent_messages",
        ["platform", "chat_id", "message_id"],
        unique=False,
    )
    op.create_table(
        "task_actions",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("task_id", INTEGER, nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("refusal", sa.Text(), nullable=True),
        sa.Column("number", INTEGER, nullable=True),
        sa.Column("ref", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["task_id"], ["tasks.id"], name=op.f("fk_task_actions_task_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_task_actions")),
    )
    op.create_index(op.f("ix_task_actions_task_id"), "task_actions", ["task_id"], unique=False)
    op.create_table(
        "task_events",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("task_id", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("detail", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["task_id"], ["tasks.id"], name=op.f("fk_task_events_task_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_task_events")),
    )
    op.create_index(op.f("ix_task_events_task_id"), "task_events", ["task_id"], unique=False)
    op.create_table(
        "task_verdicts",
        sa.Column("task_id", INTEGER, nullable=False),
        sa.Column("run_at", sa.Double(), nullable=False),
        sa.Column("merged", INTEGER, nullable=False),
        sa.Column("unmerged", INTEGER, nullable=False),
        sa.Column("corrected", INTEGER, nullable=False),
        sa.Column("completed", INTEGER, nullable=False),
        sa.Column("not_planned", INTEGER, nullable=False),
        sa.Column("thumbs_up", INTEGER, nullable=False),
        sa.Column("thumbs_down", INTEGER, nullable=False),
        sa.ForeignKeyConstraint(["task_id"], ["tasks.id"], name=op.f("fk_task_verdicts_task_id")),
        sa.PrimaryKeyConstraint("task_id", name=op.f("pk_task_verdicts")),
    )
    op.create_index(op.f("ix_task_verdicts_run_at"), "task_verdicts", ["run_at"], unique=False)
    op.create_table(
        "account_link_codes",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("issuer_id", INTEGER, nullable=False),
        sa.Column("code_hash", sa.Text(), nullable=True),
        sa.Column("claimant_id", INTEGER, nullable=True),
        sa.Column("confirmer_id", INTEGER, nullable=True),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["claimant_id"], ["channel_accounts.id"], name=op.f("fk_account_link_codes_claimant_id")
        ),
        sa.ForeignKeyConstraint(
            ["confirmer_id"],
            ["channel_accounts.id"],
            name=op.f("fk_account_link_codes_confirmer_id"),
        ),
        sa.ForeignKeyConstraint(
            ["issuer_id"], ["channel_accounts.id"], name=op.f("fk_account_link_codes_issuer_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_account_link_codes")),
        sa.UniqueConstraint("code_hash", name=op.f("uq_account_link_codes_code_hash")),
    )
    op.create_index(
        op.f("ix_account_link_codes_issuer_id"), "account_link_codes", ["issuer_id"], unique=False
    )
    op.create_table(
        "account_zones",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("account_id", INTEGER, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["account_id"], ["channel_accounts.id"], name=op.f("fk_account_zones_account_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_account_zones")),
    )
    op.create_index(
        op.f("ix_account_zones_account_id"), "account_zones", ["account_id"], unique=False
    )
    op.create_table(
        "code_review_findings",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("repository_id", INTEGER, nullable=False),
        sa.Column("pr_number", INTEGER, nullable=False),
        sa.Column("run_id", INTEGER, nullable=False),
        sa.Column("state", sa.String(32), nullable=False),
        sa.Column("finding", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["code_review_runs.id"], name=op.f("fk_code_review_findings_run_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_code_review_findings")),
    )
    op.create_index(
        op.f("ix_code_review_findings_repository_id_state_pr_number"),
        "code_review_findings",
        ["repository_id", "state", "pr_number"],
        unique=False,
    )
    op.create_index(
        op.f("ix_code_review_findings_run_id"), "code_review_findings", ["run_id"], unique=False
    )
    op.create_table(
        "code_review_work",
        sa.Column("run_id", INTEGER, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("value", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["code_review_runs.id"], name=op.f("fk_code_review_work_run_id")
        ),
        sa.PrimaryKeyConstraint("run_id", "key", name=op.f("pk_code_review_work")),
    )
    op.create_table(
        "outcome_signals",
        sa.Column("action_id", INTEGER, nullable=False),
        sa.Column("fate", sa.String(32), nullable=True),
        sa.Column("follow_ups", INTEGER, nullable=False),
        sa.Column("thumbs_up", INTEGER, nullable=False),
        sa.Column("thumbs_down", INTEGER, nullable=False),
        sa.Column("readable", sa.Boolean(), nullable=False),
        sa.Column("next_look", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["action_id"], ["task_actions.id"], name=op.f("fk_outcome_signals_action_id")
        ),
        sa.PrimaryKeyConstraint("action_id", name=op.f("pk_outcome_signals")),
    )
    op.create_index(
        op.f("ix_outcome_signals_next_look"), "outcome_signals", ["next_look"], unique=False
    )
    op.create_table(
        "reminders",
        sa.Column("id", INTEGER, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("account_id", INTEGER, nullable=False),
        sa.Column("user_name", sa.Text(), nullable=False),
        sa.Column("platform", sa.Text(), nullable=False),
        sa.Column("chat_id", sa.Text(), nullable=False),
        sa.Column("is_group", sa.Boolean(), nullable=False),
        sa.Column("thread_id", sa.Text(), nullable=True),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("cron", sa.Text(), nullable=True),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("job_id", INTEGER, nullable=True),
        sa.ForeignKeyConstraint(
            ["account_id"], ["channel_accounts.id"], name=op.f("fk_reminders_account_id")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_reminders")),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_reminders_account_id"), "reminders", ["account_id"], unique=False)
