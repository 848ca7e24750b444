BEGIN TRANSACTION;
CREATE TABLE account_link_codes (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	issuer_id INTEGER NOT NULL, 
	code_hash TEXT, 
	claimant_id INTEGER, 
	confirmer_id INTEGER, 
	expires_at DOUBLE NOT NULL, 
	CONSTRAINT pk_account_link_codes PRIMARY KEY (id), 
	CONSTRAINT fk_account_link_codes_claimant_id FOREIGN KEY(claimant_id) REFERENCES channel_accounts (id), 
	CONSTRAINT fk_account_link_codes_confirmer_id FOREIGN KEY(confirmer_id) REFERENCES channel_accounts (id), 
	CONSTRAINT fk_account_link_codes_issuer_id FOREIGN KEY(issuer_id) REFERENCES channel_accounts (id), 
	CONSTRAINT uq_account_link_codes_code_hash UNIQUE (code_hash)
);
CREATE TABLE account_zones (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	account_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	CONSTRAINT pk_account_zones PRIMARY KEY (id), 
	CONSTRAINT fk_account_zones_account_id FOREIGN KEY(account_id) REFERENCES channel_accounts (id)
);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE approvals (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	kind TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	summary TEXT NOT NULL, 
	payload JSON NOT NULL, 
	status VARCHAR(32) NOT NULL, 
	only_person INTEGER, 
	only_conversation TEXT, 
	expires_at DOUBLE, 
	actor_platform TEXT, 
	actor_user_id TEXT, 
	decided_at DOUBLE, 
	detail TEXT, 
	CONSTRAINT pk_approvals PRIMARY KEY (id)
);
INSERT INTO "approvals" VALUES(1,1.79891373747578692436e+09,'handover','acme/web#2','37c9678191208cc0','acme/web#2 Mine too','{"source": "queued", "project": "", "repo": "acme/web", "repository_id": 1000, "number": 2, "title": "Mine too", "url": "https://github.test/acme/web/issues/2", "head_sha": "", "subject": "acme/web#2", "key": "acme/web#2:event:1018", "asked_at": "2027-01-02T18:15:35Z", "user": "helper", "trigger_url": "", "label": "gugabobo:queued", "comment_id": 0, "last_comment_id": 0, "had_cancel_label": false, "done_label": "", "failed_label": "", "review": false, "trusted": false, "retried": false, "by_hand": false, "announce": false, "choices": {"agent": "engineer", "model": null, "max_turns": null, "timeout_seconds": null, "budget_usd": null, "grant": ["comment", "open-issue", "push", "open-pr"], "instructions": null}, "goal": "Work on the issue. If you may publish code and the issue calls for a change, make it. Otherwise investigate, and report what you found.", "material": {"Issue #2 by stranger": "Mine too\n\n"}, "issue_labels": [], "most_issues": null, "detail": {}}','pending',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "approvals" VALUES(2,1.79891374068795299526e+09,'merge','1022#2','1022#2 b2a1935fc09a61fde884ad896a4db8d875e0bf1d main','acme/stats#2@b2a1935 Divide by the count','{"pull_id": 1, "name": "acme/stats#2", "shown": {"repo_id": 1022, "number": 2, "sha": "b2a1935fc09a61fde884ad896a4db8d875e0bf1d", "base": "main"}, "text": "\ud83d\udd00 acme/stats#2 Divide by the count\nhttps://github.test/acme/stats/pull/2\nCommit: b2a1935 \u2192 main\nWhy: A small, testable bug.\nWhat changed: The divisor was one too many.\nSize: 2 file(s), +9 \u22121\nFiles: stats.py, tests/means.py\nProof: Proven: the new tests fail before the change and pass after it\nCI: the required check has not appeared\nReview: No problems found.\nCost: $0.03"}','pending',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "approvals" VALUES(3,1.79891374111366701129e+09,'draft','draft:1','7fe74f18596e083881c8c1832571ac136f738c1ef2d94e2da82d61b3b7a1ac0b','Draft #1','{}','pending',1,'person:1:direct',1.79891434111366701129e+09,NULL,NULL,NULL,NULL);
CREATE TABLE assignments (
	task_id INTEGER NOT NULL, 
	stage VARCHAR(32) NOT NULL, 
	project TEXT NOT NULL, 
	subject TEXT NOT NULL, 
	"plan" JSON NOT NULL, 
	token TEXT NOT NULL, 
	comment_id INTEGER, 
	shown TEXT NOT NULL, 
	CONSTRAINT pk_assignments PRIMARY KEY (task_id), 
	CONSTRAINT fk_assignments_task_id FOREIGN KEY(task_id) REFERENCES tasks (id)
);
INSERT INTO "assignments" VALUES(1,'settled','web','acme/web#1','{"source": "gh-label", "project": "web", "repo": "acme/web", "repository_id": 1000, "number": 1, "title": "Look at the price", "url": "https://github.test/acme/web/issues/1", "head_sha": "", "subject": "acme/web#1", "key": "acme/web#1:event:1003", "asked_at": "2027-01-02T18:15:26Z", "user": "maintainer", "trigger_url": "", "label": "fix", "comment_id": 0, "last_comment_id": 0, "had_cancel_label": false, "done_label": "gugabobo:done", "failed_label": "gugabobo:failed", "review": false, "trusted": true, "retried": false, "by_hand": true, "announce": false, "choices": {"agent": null, "model": null, "max_turns": null, "timeout_seconds": null, "budget_usd": null, "grant": ["comment"], "instructions": null}, "goal": "Work on the issue. If you may publish code and the issue calls for a change, make it. Otherwise investigate, and report what you found.", "material": {"Issue #1 by maintainer": "Look at the price\n\n"}, "issue_labels": [], "most_issues": null, "detail": {}}','78b054bb7b71248e',1004,'56d8eae02466326c');
CREATE TABLE audit_logs (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	actor TEXT NOT NULL, 
	action TEXT NOT NULL, 
	target TEXT NOT NULL, 
	detail JSON NOT NULL, 
	CONSTRAINT pk_audit_logs PRIMARY KEY (id)
);
INSERT INTO "audit_logs" VALUES(1,1798913734.25083,'cli:operator','policy.loaded','/srv/policy','{"revision": "973d52fe7527"}');
INSERT INTO "audit_logs" VALUES(2,1.79891373425994205471e+09,'cli:operator','project.run','web','{}');
INSERT INTO "audit_logs" VALUES(3,1798913735.48759,'cli:operator','review.scan','organization','{}');
INSERT INTO "audit_logs" VALUES(4,1.79891374058436894411e+09,'system:gugabobo','improvement.pushed','improvement:2','{"sha": "b2a1935fc09a61fde884ad896a4db8d875e0bf1d", "number": 2}');
INSERT INTO "audit_logs" VALUES(5,1.7989137405888369083e+09,'system:gugabobo','improvement.pull_opened','improvement:2','{"pull": "acme/stats#2"}');
INSERT INTO "audit_logs" VALUES(6,1.79891374074526309966e+09,'telegram:1001','memory.add','memory:1','{"subject": "person:1:direct"}');
INSERT INTO "audit_logs" VALUES(7,1.79891374091264295582e+09,'telegram:1001','access.set','qq:user:20002','{"role": "trusted"}');
INSERT INTO "audit_logs" VALUES(8,1798913741.13928,'api:admin','summary.set','person:2:direct','{}');
CREATE TABLE blocked_groups (
	platform TEXT NOT NULL, 
	chat_id TEXT NOT NULL, 
	CONSTRAINT pk_blocked_groups PRIMARY KEY (platform, chat_id)
);
CREATE TABLE channel_accounts (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	person_id INTEGER NOT NULL, 
	platform TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	role VARCHAR(32) NOT NULL, 
	wrong_codes INTEGER NOT NULL, 
	wrong_code_at DOUBLE, 
	CONSTRAINT pk_channel_accounts PRIMARY KEY (id), 
	CONSTRAINT fk_channel_accounts_person_id FOREIGN KEY(person_id) REFERENCES persons (id), 
	CONSTRAINT uq_channel_accounts_platform_user_id UNIQUE (platform, user_id)
);
INSERT INTO "channel_accounts" VALUES(1,1.7989137407330009937e+09,1,'telegram','1001','owner','user',0,NULL);
INSERT INTO "channel_accounts" VALUES(2,1.79891374090880298616e+09,2,'qq','20002','朋友','trusted',0,NULL);
CREATE TABLE chat_allowances (
	conversation_id TEXT NOT NULL, 
	minute_began DOUBLE NOT NULL, 
	this_minute INTEGER NOT NULL, 
	day TEXT NOT NULL, 
	this_day INTEGER NOT NULL, 
	CONSTRAINT pk_chat_allowances PRIMARY KEY (conversation_id)
);
INSERT INTO "chat_allowances" VALUES('person:2:direct',1798913740.0,2,'2027-01-03',2);
INSERT INTO "chat_allowances" VALUES('qq:group:30003',1798913740.0,1,'2027-01-03',1);
CREATE TABLE code_review_findings (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	repository_id INTEGER NOT NULL, 
	pr_number INTEGER NOT NULL, 
	run_id INTEGER NOT NULL, 
	state VARCHAR(32) NOT NULL, 
	finding JSON NOT NULL, 
	CONSTRAINT pk_code_review_findings PRIMARY KEY (id), 
	CONSTRAINT fk_code_review_findings_run_id FOREIGN KEY(run_id) REFERENCES code_review_runs (id)
);
INSERT INTO "code_review_findings" VALUES(1,1.79891373609851503365e+09,1000,3,1,'open','{"path": "app.py", "line": 1, "end_line": null, "removed": false, "severity": "major", "kind": "bug", "title": "Divides by zero", "scenario": "Then: Divides by zero", "suggestion": null, "quote": "value_1 = 1", "anchored": true, "verified": true, "key": "39a8561c63661bd5", "id": null}');
CREATE TABLE code_review_runs (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	repository_id INTEGER NOT NULL, 
	github_owner TEXT NOT NULL, 
	github_repo TEXT NOT NULL, 
	pr_number INTEGER NOT NULL, 
	head_sha TEXT NOT NULL, 
	request TEXT NOT NULL, 
	instructions TEXT NOT NULL, 
	requested_model TEXT NOT NULL, 
	task_id INTEGER NOT NULL, 
	guest BOOLEAN NOT NULL, 
	job_id INTEGER NOT NULL, 
	status VARCHAR(32) NOT NULL, 
	attempt_count INTEGER NOT NULL, 
	review_id INTEGER, 
	url TEXT NOT NULL, 
	verdict TEXT NOT NULL, 
	findings_count INTEGER NOT NULL, 
	model TEXT NOT NULL, 
	cost_usd DOUBLE NOT NULL, 
	last_error TEXT, 
	finished_at DOUBLE, 
	CONSTRAINT pk_code_review_runs PRIMARY KEY (id), 
	CONSTRAINT fk_code_review_runs_task_id FOREIGN KEY(task_id) REFERENCES tasks (id), 
	CONSTRAINT uq_code_review_runs_repository_id_pr_number_head_sha_request UNIQUE (repository_id, pr_number, head_sha, request)
);
INSERT INTO "code_review_runs" VALUES(1,1.79891373565140390397e+09,1000,'acme','web',3,'c8f927c7ff18698d50a80404c416d9844ba59032','','','',2,0,9,'completed',1,1020,'https://github.test/acme/web/pull/3#pullrequestreview-1020','Findings: 1 major.',1,'anthropic/claude-opus-4-8',9.8000000000000014183e-03,NULL,1.79891373609523797039e+09);
INSERT INTO "code_review_runs" VALUES(2,1.79891374059482502933e+09,1022,'acme','stats',2,'b2a1935fc09a61fde884ad896a4db8d875e0bf1d','','','',5,0,36,'completed',1,1025,'https://github.test/acme/stats/pull/2#pullrequestreview-1025','No problems found.',0,'anthropic/claude-opus-4-8',4.58500000000000053346e-03,NULL,1.79891374066462492948e+09);
CREATE TABLE code_review_work (
	run_id INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	value JSON NOT NULL, 
	CONSTRAINT pk_code_review_work PRIMARY KEY (run_id, "key"), 
	CONSTRAINT fk_code_review_work_run_id FOREIGN KEY(run_id) REFERENCES code_review_runs (id)
);
INSERT INTO "code_review_work" VALUES(1,'patches','{"app.py": "@@ -1 +1,120 @@\n-PRICE = 1\n+value_1 = 1\n+value_2 = 2\n+value_3 = 3\n+value_4 = 4\n+value_5 = 5\n+value_6 = 6\n+value_7 = 7\n+value_8 = 8\n+value_9 = 9\n+value_10 = 10\n+value_11 = 11\n+value_12 = 12\n+value_13 = 13\n+value_14 = 14\n+value_15 = 15\n+value_16 = 16\n+value_17 = 17\n+value_18 = 18\n+value_19 = 19\n+value_20 = 20\n+value_21 = 21\n+value_22 = 22\n+value_23 = 23\n+value_24 = 24\n+value_25 = 25\n+value_26 = 26\n+value_27 = 27\n+value_28 = 28\n+value_29 = 29\n+value_30 = 30\n+value_31 = 31\n+value_32 = 32\n+value_33 = 33\n+value_34 = 34\n+value_35 = 35\n+value_36 = 36\n+value_37 = 37\n+value_38 = 38\n+value_39 = 39\n+value_40 = 40\n+value_41 = 41\n+value_42 = 42\n+value_43 = 43\n+value_44 = 44\n+value_45 = 45\n+value_46 = 46\n+value_47 = 47\n+value_48 = 48\n+value_49 = 49\n+value_50 = 50\n+value_51 = 51\n+value_52 = 52\n+value_53 = 53\n+value_54 = 54\n+value_55 = 55\n+value_56 = 56\n+value_57 = 57\n+value_58 = 58\n+value_59 = 59\n+value_60 = 60\n+value_61 = 61\n+value_62 = 62\n+value_63 = 63\n+value_64 = 64\n+value_65 = 65\n+value_66 = 66\n+value_67 = 67\n+value_68 = 68\n+value_69 = 69\n+value_70 = 70\n+value_71 = 71\n+value_72 = 72\n+value_73 = 73\n+value_74 = 74\n+value_75 = 75\n+value_76 = 76\n+value_77 = 77\n+value_78 = 78\n+value_79 = 79\n+value_80 = 80\n+value_81 = 81\n+value_82 = 82\n+value_83 = 83\n+value_84 = 84\n+value_85 = 85\n+value_86 = 86\n+value_87 = 87\n+value_88 = 88\n+value_89 = 89\n+value_90 = 90\n+value_91 = 91\n+value_92 = 92\n+value_93 = 93\n+value_94 = 94\n+value_95 = 95\n+value_96 = 96\n+value_97 = 97\n+value_98 = 98\n+value_99 = 99\n+value_100 = 100\n+value_101 = 101\n+value_102 = 102\n+value_103 = 103\n+value_104 = 104\n+value_105 = 105\n+value_106 = 106\n+value_107 = 107\n+value_108 = 108\n+value_109 = 109\n+value_110 = 110\n+value_111 = 111\n+value_112 = 112\n+value_113 = 113\n+value_114 = 114\n+value_115 = 115\n+value_116 = 116\n+value_117 = 117\n+value_118 = 118\n+value_119 = 119\n+value_120 = 120"}');
INSERT INTO "code_review_work" VALUES(1,'base','{"ref": "main"}');
INSERT INTO "code_review_work" VALUES(2,'patches','{"stats.py": "@@ -1,2 +1,2 @@\n def mean(numbers):\n-    return sum(numbers) / (len(numbers) + 1)\n+    return sum(numbers) / len(numbers)", "tests/means.py": "@@ -0,0 +1,8 @@\n+import unittest\n+\n+from stats import mean\n+\n+\n+class Mean(unittest.TestCase):\n+    def test_mean(self):\n+        self.assertEqual(mean([2, 4]), 3)"}');
INSERT INTO "code_review_work" VALUES(2,'base','{"ref": "main"}');
CREATE TABLE comment_cursors (
	repo TEXT NOT NULL, 
	since DOUBLE NOT NULL, 
	last_id INTEGER NOT NULL, 
	CONSTRAINT pk_comment_cursors PRIMARY KEY (repo)
);
INSERT INTO "comment_cursors" VALUES('acme/web',1798913735.0,1015);
CREATE TABLE conversations (
	id TEXT NOT NULL, 
	updated_at DOUBLE NOT NULL, 
	edition TEXT NOT NULL, 
	size INTEGER NOT NULL, 
	"indexed" INTEGER NOT NULL, 
	fresh_from INTEGER NOT NULL, 
	summarised INTEGER NOT NULL, 
	unsummarised_tokens INTEGER NOT NULL, 
	window_from INTEGER NOT NULL, 
	window_tokens INTEGER NOT NULL, 
	summary TEXT NOT NULL, 
	summary_updated_at DOUBLE, 
	CONSTRAINT pk_conversations PRIMARY KEY (id)
);
INSERT INTO "conversations" VALUES('person:1:direct',1.79891374111366701129e+09,'cba6fc00706149238976b8a8ed8612ab',4,0,0,0,183,0,183,'',NULL);
INSERT INTO "conversations" VALUES('qq:group:30003',1.79891374096499204638e+09,'74897b79a81f49afa2c03c8d8e76c7aa',2,0,0,0,26,0,26,'',NULL);
INSERT INTO "conversations" VALUES('person:2:direct',1.79891374104381203654e+09,'baacc799f16840da9f4d2a042b9398c9',2,0,0,0,110,0,110,'每天吃药。',1798913741.1373);
CREATE TABLE dashboard_passes (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	digest TEXT NOT NULL, 
	is_link BOOLEAN NOT NULL, 
	platform TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	CONSTRAINT pk_dashboard_passes PRIMARY KEY (id), 
	CONSTRAINT uq_dashboard_passes_digest UNIQUE (digest)
);
CREATE TABLE day_spend (
	day TEXT NOT NULL, 
	total_usd DOUBLE NOT NULL, 
	guests_usd DOUBLE NOT NULL, 
	CONSTRAINT pk_day_spend PRIMARY KEY (day)
);
INSERT INTO "day_spend" VALUES('2027-01-03',0.0540462,1.2905500000000001172e-03);
CREATE TABLE deliveries (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	platform TEXT NOT NULL, 
	chat_id TEXT NOT NULL, 
	is_group BOOLEAN NOT NULL, 
	thread_id TEXT, 
	message JSON NOT NULL, 
	topic TEXT, 
	once BOOLEAN NOT NULL, 
	status VARCHAR(32) NOT NULL, 
	parts_sent INTEGER NOT NULL, 
	sent_at DOUBLE, 
	error TEXT, 
	CONSTRAINT pk_deliveries PRIMARY KEY (id)
);
INSERT INTO "deliveries" VALUES(1,1.79891373749000597001e+09,'qq','20001',0,NULL,'{"text": "Nobody with write access vouches for acme/web#2 as it now stands: an outsider wrote it, or edited or pushed after the trigger. Shall engineer work on it?\nGrant: comment, open-issue, push, open-pr\nhttps://github.test/acme/web/issues/2\n\n\u2502 [Issue #2 by stranger]\n\u2502 Mine too\n\nReply /approve 1 or /deny 1.", "buttons": [{"label": "\u2705 Approve", "data": "/approve 1"}, {"label": "\u26d4 Deny", "data": "/deny 1"}]}','approval:1',0,'sent',1,1.79891373759142494202e+09,NULL);
INSERT INTO "deliveries" VALUES(2,1.79891373749237704279e+09,'telegram','1001',0,NULL,'{"text": "Nobody with write access vouches for acme/web#2 as it now stands: an outsider wrote it, or edited or pushed after the trigger. Shall engineer work on it?\nGrant: comment, open-issue, push, open-pr\nhttps://github.test/acme/web/issues/2\n\n\u2502 [Issue #2 by stranger]\n\u2502 Mine too\n\nReply /approve 1 or /deny 1.", "buttons": [{"label": "\u2705 Approve", "data": "/approve 1"}, {"label": "\u26d4 Deny", "data": "/deny 1"}]}','approval:1',0,'sent',1,1.79891373758652591699e+09,NULL);
INSERT INTO "deliveries" VALUES(3,1.79891374069767189022e+09,'qq','20001',0,NULL,'{"text": "\ud83d\udd00 acme/stats#2 Divide by the count\nhttps://github.test/acme/stats/pull/2\nCommit: b2a1935 \u2192 main\nWhy: A small, testable bug.\nWhat changed: The divisor was one too many.\nSize: 2 file(s), +9 \u22121\nFiles: stats.py, tests/means.py\nProof: Proven: the new tests fail before the change and pass after it\nCI: the required check has not appeared\nReview: No problems found.\nCost: $0.03\n\nReply /merge (\u540c\u610f\u5408\u5e76) or /reject, or quote this card with /revise and what to change.", "buttons": [{"label": "\u2705 Merge", "data": "/merge"}, {"label": "\u26d4 Reject", "data": "/reject"}, {"label": "\ud83d\udcc4 View diff", "data": "/diff"}]}','approval:2',0,'sent',1,1.79891374070763611792e+09,NULL);
INSERT INTO "deliveries" VALUES(4,1.79891374069807291028e+09,'telegram','1001',0,NULL,'{"text": "\ud83d\udd00 acme/stats#2 Divide by the count\nhttps://github.test/acme/stats/pull/2\nCommit: b2a1935 \u2192 main\nWhy: A small, testable bug.\nWhat changed: The divisor was one too many.\nSize: 2 file(s), +9 \u22121\nFiles: stats.py, tests/means.py\nProof: Proven: the new tests fail before the change and pass after it\nCI: the required check has not appeared\nReview: No problems found.\nCost: $0.03\n\nReply /merge (\u540c\u610f\u5408\u5e76) or /reject, or quote this card with /revise and what to change.", "buttons": [{"label": "\u2705 Merge", "data": "/merge"}, {"label": "\u26d4 Reject", "data": "/reject"}, {"label": "\ud83d\udcc4 View diff", "data": "/diff"}]}','approval:2',0,'sent',1,1.79891374070622897148e+09,NULL);
INSERT INTO "deliveries" VALUES(5,1.79891374074461698529e+09,'telegram','1001',0,NULL,'{"text": "I will remember that (#1): \u6211\u7684\u732b\u53eb\u56e2\u5b50"}',NULL,0,'sent',1,1.79891374074938201902e+09,NULL);
INSERT INTO "deliveries" VALUES(6,1.79891374083992910386e+09,'telegram','1001',0,NULL,'{"text": "echo: \u5468\u516d\u53bb\u897f\u6e56\u5212\u8239", "markdown": true}',NULL,0,'sent',1,1.79891374084807896616e+09,NULL);
INSERT INTO "deliveries" VALUES(7,1.79891374088549208637e+09,'telegram','1001',0,NULL,'{"text": "Recorded as feedback #1. Thank you!"}',NULL,0,'sent',1,1798913740.89393,NULL);
INSERT INTO "deliveries" VALUES(8,1.79891374091150808333e+09,'telegram','1001',0,NULL,'{"text": "qq:user:20002 is now trusted."}',NULL,0,'sent',1,1798913740.91663,NULL);
INSERT INTO "deliveries" VALUES(9,1.79891374096676802635e+09,'qq','30003',1,NULL,'{"text": "echo: \u670b\u53cb: \u5927\u5bb6\u597d", "markdown": true, "reply_to": "1928976945"}',NULL,0,'sent',1,1.79891374097229290009e+09,NULL);
INSERT INTO "deliveries" VALUES(10,1.79891374104558801651e+09,'qq','20002',0,NULL,'{"text": "~~~\nSet for Sunday 2027-01-03 09:00 (UTC+0800). A receipt follows your answer.\n~~~", "markdown": true}',NULL,0,'sent',1,1.79891374105450797078e+09,NULL);
INSERT INTO "deliveries" VALUES(11,1.7989137410487918854e+09,'qq','20002',0,NULL,'{"text": "\u23f0 Reminder set: #1 2027-01-03 09:00 (daily) \u5403\u836f\nTime zone Asia/Shanghai. To cancel: /unremind 1"}',NULL,0,'sent',1,1.79891374105796790125e+09,NULL);
INSERT INTO "deliveries" VALUES(12,1.79891374111504697796e+09,'telegram','1001',0,NULL,'{"text": "~~~\nNothing has happened yet. After your answer the owner is shown the draft, its number and how to confirm it. Do not repeat it, and do not say that it is done.\n~~~", "markdown": true}',NULL,0,'sent',1,1.79891374112321901319e+09,NULL);
INSERT INTO "deliveries" VALUES(13,1.79891374111833906171e+09,'telegram','1001',0,NULL,'{"text": "\ud83d\udcdd Draft #1: a message to QQ user 20002\n\u2014\u2014\u2014\u2014\n\u4f60\u597d\n\u2014\u2014\u2014\u2014\nNothing happens unless you reply \u201c/send 1\u201d within ten minutes. \u201c/discard 1\u201d drops it.", "buttons": [{"label": "/send 1", "data": "/send 1"}, {"label": "/discard 1", "data": "/discard 1"}]}','approval:3',0,'sent',1,1.79891374112835597987e+09,NULL);
CREATE TABLE deployment_records (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	pull_request_id INTEGER, 
	environment TEXT NOT NULL, 
	target_revision TEXT NOT NULL, 
	deployed_revision TEXT, 
	status VARCHAR(32) NOT NULL, 
	detail TEXT NOT NULL, 
	updated_at DOUBLE NOT NULL, 
	CONSTRAINT pk_deployment_records PRIMARY KEY (id), 
	CONSTRAINT fk_deployment_records_pull_request_id FOREIGN KEY(pull_request_id) REFERENCES pull_requests (id)
);
CREATE TABLE digests (
	day TEXT NOT NULL, 
	until DOUBLE NOT NULL, 
	CONSTRAINT pk_digests PRIMARY KEY (day)
);
CREATE TABLE feedbacks (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	source TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	content TEXT NOT NULL, 
	status VARCHAR(32) NOT NULL, 
	CONSTRAINT pk_feedbacks PRIMARY KEY (id)
);
INSERT INTO "feedbacks" VALUES(1,1.79891374088311100003e+09,'telegram','1001','回答太长了','new');
CREATE TABLE github_issue_runs (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	repo_id INTEGER NOT NULL, 
	repo TEXT NOT NULL, 
	issue_number INTEGER NOT NULL, 
	title TEXT NOT NULL, 
	url TEXT NOT NULL, 
	content_hash TEXT NOT NULL, 
	stamp TEXT NOT NULL, 
	frozen_hash TEXT, 
	task_id INTEGER NOT NULL, 
	status VARCHAR(32) NOT NULL, 
	worthwhile BOOLEAN, 
	confidence DOUBLE, 
	rationale TEXT NOT NULL, 
	provider TEXT NOT NULL, 
	model TEXT NOT NULL, 
	improvement_id INTEGER, 
	pr_number INTEGER, 
	last_error TEXT, 
	CONSTRAINT pk_github_issue_runs PRIMARY KEY (id), 
	CONSTRAINT fk_github_issue_runs_task_id FOREIGN KEY(task_id) REFERENCES tasks (id), 
	CONSTRAINT uq_github_issue_runs_repo_id_issue_number_content_hash UNIQUE (repo_id, issue_number, content_hash)
);
INSERT INTO "github_issue_runs" VALUES(1,1.79891373658496093752e+09,1022,'acme/stats',1,'mean() is too low','https://github.test/acme/stats/issues/1','008d8d5d0ccd94650bc668fcb5cbada374ab2bbb23780ac9543c6b96ee31e3fc','21fdd245dfef021390c062cb15355cd38a2d3b65bf057018ada66ba224f6acab','1e6f836a6eaccddb9eef0446cd9867c2295420ac2fa6bac4e655e8fdc41872a9',3,'pr_open',1,0.9,'A small, testable bug.','anthropic','claude-opus-4-8',2,2,NULL);
CREATE TABLE handled_triggers (
	"key" TEXT NOT NULL, 
	CONSTRAINT pk_handled_triggers PRIMARY KEY ("key")
);
INSERT INTO "handled_triggers" VALUES('acme/web#1:event:1003');
INSERT INTO "handled_triggers" VALUES('acme/web#2:event:1018');
CREATE TABLE improvement_reflections (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	pull_request_id INTEGER NOT NULL, 
	improvement_id INTEGER, 
	repo_id INTEGER NOT NULL, 
	outcome VARCHAR(32) NOT NULL, 
	summary TEXT NOT NULL, 
	lessons TEXT NOT NULL, 
	CONSTRAINT pk_improvement_reflections PRIMARY KEY (id), 
	CONSTRAINT fk_improvement_reflections_pull_request_id FOREIGN KEY(pull_request_id) REFERENCES pull_requests (id)
);
CREATE TABLE improvement_tasks (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	task_id INTEGER NOT NULL, 
	feedback_id INTEGER, 
	scope TEXT NOT NULL, 
	risk TEXT NOT NULL, 
	brief JSON NOT NULL, 
	approval_status VARCHAR(32) NOT NULL, 
	runner_status VARCHAR(32) NOT NULL, 
	ship BOOLEAN NOT NULL, 
	inspected BOOLEAN NOT NULL, 
	branch_name TEXT NOT NULL, 
	start_sha TEXT, 
	merged_sha TEXT, 
	patch TEXT, 
	report JSON, 
	verdict JSON, 
	repairs INTEGER NOT NULL, 
	produced_at DOUBLE, 
	pr_number INTEGER, 
	CONSTRAINT pk_improvement_tasks PRIMARY KEY (id), 
	CONSTRAINT fk_improvement_tasks_feedback_id FOREIGN KEY(feedback_id) REFERENCES feedbacks (id), 
	CONSTRAINT fk_improvement_tasks_task_id FOREIGN KEY(task_id) REFERENCES tasks (id), 
	CONSTRAINT uq_improvement_tasks_task_id UNIQUE (task_id)
);
INSERT INTO "improvement_tasks" VALUES(1,1.7989137345795660019e+09,1,NULL,'','','{"repo": "acme/web", "title": "Look at the price", "trigger": {"type": "gh-label", "user": "maintainer", "url": "https://github.test/acme/web/issues/1"}, "number": 1, "on_pull": false, "picked_sha": "", "merge_base": false, "why": "Look at the price", "instructions": "Work on the issue. If you may publish code and the issue calls for a change, make it. Otherwise investigate, and report what you found.", "material": [{"source": "Issue #1 by maintainer", "text": "Look at the price\n\n"}], "grant": ["comment"], "revises": false, "gated": false, "issue_labels": [], "most_issues": null, "agent": "engineer", "runtime": "command", "command": ["python3", "-c", "import json, os, pathlib, sys, urllib.request\nenv = os.environ\nskills = [path.read_text() for path in pathlib.Path(env[\"GUGABOBO_SKILLS_DIR\"]).glob(\"*/*.md\")]\ntrusted = pathlib.Path(env[\"GUGABOBO_INSTRUCTIONS_FILE\"]).read_text()\nseen = {\"env\": dict(env), \"skills\": skills, \"files\": sorted(os.listdir())}\nbody = {\n    \"model\": env[\"GUGABOBO_MODEL\"],\n    \"max_tokens\": 1000,\n    \"system\": trusted,\n    \"messages\": [{\"role\": \"user\", \"content\": sys.stdin.read() + \"\\n[scripted agent]\" + json.dumps(seen)}],\n}\nheaders = {\"x-api-key\": env[\"ANTHROPIC_API_KEY\"], \"content-type\": \"application/json\"}\nurl = env[\"ANTHROPIC_BASE_URL\"] + \"/v1/messages\"\nreply = urllib.request.urlopen(urllib.request.Request(url, json.dumps(body).encode(), headers))\norder = json.loads(json.load(reply)[\"content\"][0][\"text\"])\nfor name, text in order[\"files\"].items():\n    pathlib.Path(name).write_text(text)\nprint(order[\"log\"], file=sys.stderr)\nprint(order[\"says\"])"], "model": "", "skills": [], "max_turns": null, "timeout_seconds": null, "budget_usd": null, "by_hand": true, "announce": false}','approved','no_changes',1,0,'gugabobo/engineer/1-look-at-the-price-004dc7','602cf5a201b53d12137c4e8badd0fe799ea0d85a',NULL,'',NULL,NULL,0,1798913735.21711,NULL);
INSERT INTO "improvement_tasks" VALUES(2,1.79891373784726691245e+09,4,NULL,'','','{"repo": "acme/stats", "title": "mean() is too low", "trigger": {"type": "issue", "user": "maintainer", "url": "https://github.test/acme/stats/issues/1"}, "number": 1, "on_pull": false, "picked_sha": "", "merge_base": false, "why": "A small, testable bug.", "instructions": "Resolve the issue.", "material": [{"source": "issue #1 by maintainer", "text": "mean() is too low\n\nmean([2, 4]) gives 2.0, and should give 3."}], "grant": ["comment", "push", "open-pr"], "revises": false, "gated": false, "issue_labels": [], "most_issues": null, "agent": "", "runtime": null, "command": [], "model": "", "skills": [], "max_turns": null, "timeout_seconds": null, "budget_usd": null, "by_hand": false, "announce": true}','approved','pr_open',1,0,'gugabobo/fix/1-mean-is-too-low-af2040','2098005cff894018c2843b25189643c551dc03ec',NULL,'diff --git a/stats.py b/stats.py
index f7bc576..eec3577 100644
--- a/stats.py
+++ b/stats.py
@@ -1,2 +1,2 @@
 def mean(numbers):
-    return sum(numbers) / (len(numbers) + 1)
+    return sum(numbers) / len(numbers)
diff --git a/tests/means.py b/tests/means.py
new file mode 100644
index 0000000..1350dcb
--- /dev/null
+++ b/tests/means.py
@@ -0,0 +1,8 @@
+import unittest
+
+from stats import mean
+
+
+class Mean(unittest.TestCase):
+    def test_mean(self):
+        self.assertEqual(mean([2, 4]), 3)
','{"success": true, "title": "Divide by the count", "summary": "The divisor was one too many.", "actions": []}','{"proof": "proven", "checks": [{"command": "make test", "outcome": "passed", "output": "python3 -B -m unittest discover -s tests -t . -p ''*.py''\n.\n----------------------------------------------------------------------\nRan 1 test in 0.000s\n\nOK\n", "failing": []}], "proving_tests": ["test_mean (tests.means.Mean.test_mean)"]}',0,1798913738.95741,2);
CREATE TABLE jobs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	created_at DOUBLE NOT NULL, 
	kind TEXT NOT NULL, 
	queue TEXT NOT NULL, 
	args JSON NOT NULL, 
	"key" TEXT, 
	lane TEXT, 
	subject TEXT, 
	root_id INTEGER, 
	on_failure TEXT, 
	status VARCHAR(32) NOT NULL, 
	run_at DOUBLE NOT NULL, 
	attempts INTEGER NOT NULL, 
	max_attempts INTEGER NOT NULL, 
	worker TEXT, 
	lease_token TEXT, 
	lease_until DOUBLE, 
	cancel_requested BOOLEAN NOT NULL, 
	started_at DOUBLE, 
	finished_at DOUBLE, 
	error TEXT, 
	result JSON, 
	CONSTRAINT uq_jobs_key UNIQUE ("key")
);
INSERT INTO "jobs" VALUES(1,1.79891373425932502745e+09,'project.tick','github','{"project": "web", "by_hand": true}',NULL,'schedule:project:web',NULL,NULL,NULL,'done',1.79891373425932502745e+09,1,2,'host-31992-f6a373',NULL,NULL,0,1.79891373428316092486e+09,1.79891373452784895893e+09,NULL,'{"tick_id": 1}');
INSERT INTO "jobs" VALUES(2,1.79891373452784895893e+09,'assignment.claim','github','{"task_id": 1}',NULL,'assignment:1',NULL,1,'assignment.claim_failed','done',1.79891373452784895893e+09,1,5,'host-31992-f6a373',NULL,NULL,0,1.79891373454213309292e+09,1.7989137345795660019e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(3,1.7989137345795660019e+09,'improvement.run','sandbox','{"improvement_id": 1}',NULL,'improvement:1','improvement:1',1,'improvement.failed','done',1.7989137345795660019e+09,1,5,'host-31992-f6a373',NULL,NULL,0,1.79891373459087610241e+09,1.7989137352201530933e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(4,1.79891373487863111494e+09,'assignment.watch','github','{"task_id": 1}',NULL,'assignment:1',NULL,1,NULL,'done',1.79891373487863111494e+09,1,1,'host-31992-f6a373',NULL,NULL,0,1.79891373488408899301e+09,1798913734.90191,NULL,NULL);
INSERT INTO "jobs" VALUES(5,1.79891373518510699273e+09,'assignment.watch','github','{"task_id": 1}',NULL,'assignment:1',NULL,1,NULL,'done',1.79891373518510699273e+09,1,1,'host-31992-f6a373',NULL,NULL,0,1.79891373518811297418e+09,1.79891373519884896275e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(6,1.7989137352201530933e+09,'assignment.ended','github','{"task_id": 1}',NULL,NULL,NULL,1,NULL,'done',1.7989137352201530933e+09,1,5,'host-31992-f6a373',NULL,NULL,0,1.79891373522462201116e+09,1.79891373522592306136e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(7,1.79891373522592306136e+09,'assignment.report','github','{"task_id": 1}',NULL,'assignment:1',NULL,1,'assignment.report_failed','done',1.79891373522592306136e+09,1,8,'host-31992-f6a373',NULL,NULL,0,1.79891373522752094269e+09,1.79891373524584197995e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(8,1.79891373544922494884e+09,'review.scan','github','{"by_hand": true}',NULL,'schedule:review',NULL,NULL,NULL,'done',1.79891373544922494884e+09,1,2,'host-32150-049799',NULL,NULL,0,1.79891373551464891439e+09,1.79891373566053295132e+09,NULL,'{"repositories": 1, "pulls": 1, "queued": 1, "errors": {}}');
INSERT INTO "jobs" VALUES(9,1.79891373564694595334e+09,'review.pull','github','{"run_id": 1}',NULL,'review:1000:3','review:1',8,'review.failed','done',1.79891373564694595334e+09,1,3,'host-32150-049799',NULL,NULL,0,1.79891373565469694139e+09,1.79891373609523797039e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(10,1798913736.44466,'policy.sync','control','{}',NULL,'schedule:policy',NULL,NULL,NULL,'done',1798913736.44466,1,2,'host-32164-7e8de6',NULL,NULL,0,1.79891373649879503246e+09,1.79891373653572392461e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(11,1.79891373645335793493e+09,'review.scan','github','{}',NULL,'schedule:review',NULL,NULL,NULL,'done',1.79891373645335793493e+09,1,2,'host-32164-7e8de6',NULL,NULL,0,1.79891373649879503246e+09,1.79891373659171891212e+09,NULL,'{"repositories": 2, "pulls": 1, "queued": 0, "errors": {}}');
INSERT INTO "jobs" VALUES(12,1.7989137364564158916e+09,'issue.scan','github','{}',NULL,'schedule:issues',NULL,NULL,NULL,'done',1.7989137364564158916e+09,1,2,'host-32164-7e8de6',NULL,NULL,0,1.79891373649879503246e+09,1.7989137366015319824e+09,NULL,'{"repositories": 2, "queued": 1, "problems": {}}');
INSERT INTO "jobs" VALUES(13,1.79891373646502709384e+09,'sandbox.sweep','sandbox','{}',NULL,'schedule:sweep',NULL,NULL,NULL,'done',1.79891373646502709384e+09,1,1,'host-32164-7e8de6',NULL,NULL,0,1.79891373649879503246e+09,1.79891373655444502827e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(14,1.79891373647111892705e+09,'handovers.scan','github','{"repo": "acme/web"}',NULL,'schedule:handovers:acme/web',NULL,NULL,NULL,'done',1.79891373647111892705e+09,1,2,'host-32164-7e8de6',NULL,NULL,0,1.79891373649879503246e+09,1.79891373747578692436e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(15,1.79891373647703504568e+09,'handovers.labels','github','{"repo": "acme/web", "labels": ["fix", "gugabobo:queued"]}',NULL,'schedule:labels:acme/web:fix,gugabobo:queued',NULL,NULL,NULL,'done',1.79891373647703504568e+09,1,5,'host-32164-7e8de6',NULL,NULL,0,1.79891373649879503246e+09,1.79891373655797195433e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(16,1.79891373648671102519e+09,'reports.outcomes','github','{}',NULL,'schedule:outcomes',NULL,NULL,NULL,'done',1.79891373648671102519e+09,1,2,'host-32164-7e8de6',NULL,NULL,0,1.79891373649879503246e+09,1.7989137374385209084e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(17,1.79891373658496093752e+09,'issue.evaluate','github','{"run_id": 1}',NULL,'issue:1022:1','issue:1',12,'issue.failed','done',1.79891373658496093752e+09,1,3,'host-32164-7e8de6',NULL,NULL,0,1.79891373659872198104e+09,1.79891373784726691245e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(18,1.7989137368603730202e+09,'policy.sync','control','{}',NULL,'schedule:policy',NULL,NULL,NULL,'done',1.7989137368603730202e+09,1,2,'host-32164-7e8de6',NULL,NULL,0,1.79891373686493396761e+09,1.79891373686766409874e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(19,1798913736.86264,'handovers.scan','github','{"repo": "acme/web"}',NULL,'schedule:handovers:acme/web',NULL,NULL,NULL,'done',1798913736.86264,1,2,'host-32164-7e8de6',NULL,NULL,0,1.79891373754404902459e+09,1.79891373786710500716e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(20,1.79891373735964202884e+09,'policy.sync','control','{}',NULL,'schedule:policy',NULL,NULL,NULL,'done',1.79891373735964202884e+09,1,2,'host-32164-7e8de6',NULL,NULL,0,1.79891373736491608616e+09,1.79891373736734795575e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(21,1.79891373747578692436e+09,'delivery.send','send-qq','{"delivery_id": 1}',NULL,'send:qq:20001',NULL,14,'delivery.failed','done',1.79891373747578692436e+09,1,12,'host-32164-7e8de6',NULL,NULL,0,1.79891373754404902459e+09,1.79891373759142494202e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(22,1.79891373747578692436e+09,'delivery.send','send-telegram','{"delivery_id": 2}',NULL,'send:telegram:1001',NULL,14,'delivery.failed','done',1.79891373747578692436e+09,1,12,'host-32164-7e8de6',NULL,NULL,0,1.79891373754404902459e+09,1.79891373758652591699e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(23,1.79891373784726691245e+09,'improvement.run','sandbox','{"improvement_id": 2}',NULL,'branch:acme/stats#1','improvement:2',12,'improvement.failed','done',1.79891373784726691245e+09,1,5,'host-32164-7e8de6',NULL,NULL,0,1.79891373787416410448e+09,1.79891374058184790613e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(24,1.79891373786897206302e+09,'policy.sync','control','{}',NULL,'schedule:policy',NULL,NULL,NULL,'done',1.79891373786897206302e+09,1,2,'host-32164-7e8de6',NULL,NULL,0,1.79891373787416410448e+09,1.79891373789092707635e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(25,1.7989137378711309433e+09,'handovers.scan','github','{"repo": "acme/web"}',NULL,'schedule:handovers:acme/web',NULL,NULL,NULL,'done',1.7989137378711309433e+09,1,2,'host-32164-7e8de6',NULL,NULL,0,1.79891373787416410448e+09,1798913737.90066,NULL,NULL);
INSERT INTO "jobs" VALUES(26,1.79891373836045098308e+09,'policy.sync','control','{}',NULL,'schedule:policy',NULL,NULL,NULL,'done',1.79891373836045098308e+09,1,2,'host-32164-7e8de6',NULL,NULL,0,1.79891373836711907386e+09,1.79891373837763190266e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(27,1.7989137383629670143e+09,'handovers.scan','github','{"repo": "acme/web"}',NULL,'schedule:handovers:acme/web',NULL,NULL,NULL,'done',1.7989137383629670143e+09,1,2,'host-32164-7e8de6',NULL,NULL,0,1.79891373836711907386e+09,1.79891373838478803629e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(28,1.79891373886023497579e+09,'policy.sync','control','{}',NULL,'schedule:policy',NULL,NULL,NULL,'done',1.79891373886023497579e+09,1,2,'host-32164-7e8de6',NULL,NULL,0,1.79891373886830902104e+09,1.79891373887650704382e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(29,1.79891373886354398728e+09,'handovers.scan','github','{"repo": "acme/web"}',NULL,'schedule:handovers:acme/web',NULL,NULL,NULL,'done',1.79891373886354398728e+09,1,2,'host-32164-7e8de6',NULL,NULL,0,1.79891373886830902104e+09,1.79891373888822603223e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(30,1.79891373936016893387e+09,'policy.sync','control','{}',NULL,'schedule:policy',NULL,NULL,NULL,'done',1.79891373936016893387e+09,1,2,'host-32164-7e8de6',NULL,NULL,0,1.79891373936612510679e+09,1.79891373937418198587e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(31,1.79891373936281299592e+09,'handovers.scan','github','{"repo": "acme/web"}',NULL,'schedule:handovers:acme/web',NULL,NULL,NULL,'done',1.79891373936281299592e+09,1,2,'host-32164-7e8de6',NULL,NULL,0,1.79891373936612510679e+09,1.79891373938716292381e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(32,1.79891373986069488528e+09,'policy.sync','control','{}',NULL,'schedule:policy',NULL,NULL,NULL,'done',1.79891373986069488528e+09,1,2,'host-32164-7e8de6',NULL,NULL,0,1.79891373986648893355e+09,1.79891373987429809572e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(33,1.79891373986332106594e+09,'handovers.scan','github','{"repo": "acme/web"}',NULL,'schedule:handovers:acme/web',NULL,NULL,NULL,'done',1.79891373986332106594e+09,1,2,'host-32164-7e8de6',NULL,NULL,0,1.79891373986648893355e+09,1.79891373988619089133e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(34,1798913740.3597,'policy.sync','control','{}',NULL,'schedule:policy',NULL,NULL,NULL,'done',1798913740.3597,1,2,'host-32164-7e8de6',NULL,NULL,0,1.79891374036679506298e+09,1.79891374037878608704e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(35,1.79891374036279392241e+09,'handovers.scan','github','{"repo": "acme/web"}',NULL,'schedule:handovers:acme/web',NULL,NULL,NULL,'done',1.79891374036279392241e+09,1,2,'host-32164-7e8de6',NULL,NULL,0,1.79891374036679506298e+09,1798913740.38338,NULL,NULL);
INSERT INTO "jobs" VALUES(36,1.79891374058184790613e+09,'review.pull','github','{"run_id": 2}',NULL,'review:1022:2','review:2',12,'review.failed','done',1.79891374058184790613e+09,1,3,'host-32164-7e8de6',NULL,NULL,0,1.79891374060158205027e+09,1.79891374066462492948e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(37,1.79891374066462492948e+09,'pull.follow','control','{"pull_id": 1}',NULL,'pull:1',NULL,12,NULL,'done',1.79891374066462492948e+09,1,4,'host-32164-7e8de6',NULL,NULL,0,1.79891374067367410655e+09,1.79891374070042705537e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(38,1.79891374068795299526e+09,'delivery.send','send-qq','{"delivery_id": 3}',NULL,'send:qq:20001',NULL,12,'delivery.failed','done',1.79891374068795299526e+09,1,12,'host-32164-7e8de6',NULL,NULL,0,1.79891374069965100284e+09,1.79891374070763611792e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(39,1.79891374068795299526e+09,'delivery.send','send-telegram','{"delivery_id": 4}',NULL,'send:telegram:1001',NULL,12,'delivery.failed','done',1.79891374068795299526e+09,1,12,'host-32164-7e8de6',NULL,NULL,0,1.79891374069965100284e+09,1.79891374070622897148e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(40,1.79891374073121809956e+09,'chat.turn','chat','{"message": {"address": {"platform": "telegram", "chat_id": "1001"}, "event_id": "7000000001:500000", "message_id": "3", "user_id": "1001", "user_name": "owner", "text": "/remember \u6211\u7684\u732b\u53eb\u56e2\u5b50", "written_at": 1798913740.0}}','event:telegram:7000000001:500000','chat:person:1:direct',NULL,NULL,'chat.failed','done',1.79891374073121809956e+09,1,8,'host-32164-7e8de6',NULL,NULL,0,1.79891374073571300509e+09,1.79891374073881697651e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(41,1.79891374073881697651e+09,'delivery.send','send-telegram','{"delivery_id": 5}',NULL,'send:telegram:1001',NULL,40,'delivery.failed','done',1.79891374073881697651e+09,1,12,'host-32164-7e8de6',NULL,NULL,0,1.79891374074670290948e+09,1.79891374074938201902e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(42,1.79891374076520609848e+09,'chat.turn','chat','{"message": {"address": {"platform": "telegram", "chat_id": "1001"}, "event_id": "7000000001:500001", "message_id": "5", "user_id": "1001", "user_name": "owner", "text": "\u5468\u516d\u53bb\u897f\u6e56\u5212\u8239", "written_at": 1798913740.0}}','event:telegram:7000000001:500001','chat:person:1:direct',NULL,NULL,'chat.failed','done',1.79891374076520609848e+09,1,8,'host-32164-7e8de6',NULL,NULL,0,1.79891374076720690728e+09,1.7989137408363640308e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(43,1.7989137408363640308e+09,'delivery.send','send-telegram','{"delivery_id": 6}',NULL,'send:telegram:1001',NULL,42,'delivery.failed','done',1.7989137408363640308e+09,1,12,'host-32164-7e8de6',NULL,NULL,0,1.79891374084306693076e+09,1.79891374084807896616e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(44,1.79891374086030697825e+09,'policy.sync','control','{}',NULL,'schedule:policy',NULL,NULL,NULL,'done',1.79891374086030697825e+09,1,2,'host-32164-7e8de6',NULL,NULL,0,1.79891374086497092248e+09,1.79891374087480807302e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(45,1.79891374086284708969e+09,'handovers.scan','github','{"repo": "acme/web"}',NULL,'schedule:handovers:acme/web',NULL,NULL,NULL,'done',1.79891374086284708969e+09,1,2,'host-32164-7e8de6',NULL,NULL,0,1.79891374086497092248e+09,1.79891374088948702812e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(46,1798913740.86887,'chat.turn','chat','{"message": {"address": {"platform": "telegram", "chat_id": "1001"}, "event_id": "7000000001:500002", "message_id": "7", "user_id": "1001", "user_name": "owner", "text": "/feedback \u56de\u7b54\u592a\u957f\u4e86", "mentioned": true, "written_at": 1798913740.0}}','event:telegram:7000000001:500002','chat:person:1:direct',NULL,NULL,'chat.failed','done',1798913740.86887,1,8,'host-32164-7e8de6',NULL,NULL,0,1798913740.87606,1.79891374088095307355e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(47,1.79891374088095307355e+09,'delivery.send','send-telegram','{"delivery_id": 7}',NULL,'send:telegram:1001',NULL,46,'delivery.failed','done',1.79891374088095307355e+09,1,12,'host-32164-7e8de6',NULL,NULL,0,1.79891374089114809038e+09,1798913740.89393,NULL,NULL);
INSERT INTO "jobs" VALUES(48,1.79891374090453195567e+09,'chat.turn','chat','{"message": {"address": {"platform": "telegram", "chat_id": "1001"}, "event_id": "7000000001:500003", "message_id": "9", "user_id": "1001", "user_name": "owner", "text": "/access qq:20002 trusted", "written_at": 1798913740.0}}','event:telegram:7000000001:500003','chat:person:1:direct',NULL,NULL,'chat.failed','done',1.79891374090453195567e+09,1,8,'host-32164-7e8de6',NULL,NULL,0,1.79891374090652394297e+09,1.79891374090831899644e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(49,1.79891374090831899644e+09,'delivery.send','send-telegram','{"delivery_id": 8}',NULL,'send:telegram:1001',NULL,48,'delivery.failed','done',1.79891374090831899644e+09,1,12,'host-32164-7e8de6',NULL,NULL,0,1.79891374091390299802e+09,1798913740.91663,NULL,NULL);
INSERT INTO "jobs" VALUES(50,1.79891374092660093304e+09,'chat.turn','chat','{"message": {"address": {"platform": "qq", "chat_id": "30003", "is_group": true}, "event_id": "30003:20002:1928976945:3", "message_id": "1928976945", "user_id": "20002", "user_name": "\u670b\u53cb", "text": "\u5927\u5bb6\u597d", "mentioned": true, "written_at": 1798913740.0}}','event:qq:30003:20002:1928976945:3','chat:qq:group:30003',NULL,NULL,'chat.failed','done',1.79891374092660093304e+09,1,8,'host-32164-7e8de6',NULL,NULL,0,1.79891374093173789976e+09,1.79891374096499204638e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(51,1.79891374096499204638e+09,'delivery.send','send-qq','{"delivery_id": 9}',NULL,'send:qq:30003',NULL,50,'delivery.failed','done',1.79891374096499204638e+09,1,12,'host-32164-7e8de6',NULL,NULL,0,1.79891374096928596502e+09,1.79891374097229290009e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(52,1.79891374099785804753e+09,'chat.turn','chat','{"message": {"address": {"platform": "qq", "chat_id": "20002"}, "event_id": "20002:20002:105384107:5", "message_id": "105384107", "user_id": "20002", "user_name": "\u670b\u53cb", "text": "request-0-", "written_at": 1798913740.0}}','event:qq:20002:20002:105384107:5','chat:person:2:direct',NULL,NULL,'chat.failed','done',1.79891374099785804753e+09,1,8,'host-32164-7e8de6',NULL,NULL,0,1.79891374100006294252e+09,1.79891374104381203654e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(53,1.79891374104381203654e+09,'delivery.send','send-qq','{"delivery_id": 10}',NULL,'send:qq:20002',NULL,52,'delivery.failed','done',1.79891374104381203654e+09,1,12,'host-32164-7e8de6',NULL,NULL,0,1.79891374105101299282e+09,1.79891374105450797078e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(54,1.79891374104381203654e+09,'reminder.fire','control','{"id": 1}',NULL,NULL,'reminder:1',52,NULL,'queued',1798938000.0,0,20,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL);
INSERT INTO "jobs" VALUES(55,1.79891374104381203654e+09,'delivery.send','send-qq','{"delivery_id": 11}',NULL,'send:qq:20002',NULL,52,'delivery.failed','done',1.79891374104381203654e+09,1,12,'host-32164-7e8de6',NULL,NULL,0,1.79891374105588102341e+09,1.79891374105796790125e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(56,1.79891374106464600564e+09,'chat.turn','chat','{"message": {"address": {"platform": "telegram", "chat_id": "1001"}, "event_id": "7000000001:500004", "message_id": "11", "user_id": "1001", "user_name": "owner", "text": "request-1-", "written_at": 1798913741.0}}','event:telegram:7000000001:500004','chat:person:1:direct',NULL,NULL,'chat.failed','done',1.79891374106464600564e+09,1,8,'host-32164-7e8de6',NULL,NULL,0,1.79891374106638097761e+09,1.79891374111366701129e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(57,1.79891374111366701129e+09,'delivery.send','send-telegram','{"delivery_id": 12}',NULL,'send:telegram:1001',NULL,56,'delivery.failed','done',1.79891374111366701129e+09,1,12,'host-32164-7e8de6',NULL,NULL,0,1.79891374112054109571e+09,1.79891374112321901319e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(58,1.79891374111366701129e+09,'delivery.send','send-telegram','{"delivery_id": 13}',NULL,'send:telegram:1001',NULL,56,'delivery.failed','done',1.79891374111366701129e+09,1,12,'host-32164-7e8de6',NULL,NULL,0,1.79891374112450909612e+09,1.79891374112835597987e+09,NULL,NULL);
INSERT INTO "jobs" VALUES(59,1.79891374114334607128e+09,'chat.turn','chat','{"message": {"address": {"platform": "telegram", "chat_id": "1001"}, "event_id": "7000000001:500005", "message_id": "14", "user_id": "1001", "user_name": "owner", "text": "\u8fd9\u53e5\u8bdd\u8fd8\u6ca1\u6709\u56de\u7b54", "written_at": 1798913741.0}}','event:telegram:7000000001:500005','chat:person:1:direct',NULL,NULL,'chat.failed','running',1.79891374114334607128e+09,1,8,'host-32164-7e8de6','2feea41011bb8180f6611ea9',1.79891386114514088626e+09,0,1.79891374114514088636e+09,NULL,NULL,NULL);
CREATE TABLE memory_items (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	created_at DOUBLE NOT NULL, 
	subject TEXT NOT NULL, 
	memory_type TEXT NOT NULL, 
	content TEXT NOT NULL, 
	importance INTEGER NOT NULL, 
	source TEXT NOT NULL, 
	updated_at DOUBLE NOT NULL
);
INSERT INTO "memory_items" VALUES(1,1.79891374073881697651e+09,'person:1:direct','note','我的猫叫团子',5,'telegram:1001',1.79891374073881697651e+09);
CREATE TABLE messages (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	conversation_id TEXT NOT NULL, 
	position INTEGER NOT NULL, 
	day DATE NOT NULL, 
	source TEXT NOT NULL, 
	user_id TEXT NOT NULL, 
	name TEXT NOT NULL, 
	role TEXT NOT NULL, 
	content TEXT NOT NULL, 
	tokens INTEGER NOT NULL, 
	wire JSON NOT NULL, 
	CONSTRAINT pk_messages PRIMARY KEY (id)
);
INSERT INTO "messages" VALUES(1,1.7989137408363640308e+09,'person:1:direct',0,'2027-01-03','telegram','1001','owner','user','周六去西湖划船',11,'[]');
INSERT INTO "messages" VALUES(2,1.7989137408363640308e+09,'person:1:direct',1,'2027-01-03','telegram','','','assistant','echo: 周六去西湖划船',18,'[{"role": "assistant", "content": "echo: \u5468\u516d\u53bb\u897f\u6e56\u5212\u8239", "reasoning_content": "Thinking it over."}]');
INSERT INTO "messages" VALUES(3,1.79891374096499204638e+09,'qq:group:30003',0,'2027-01-03','qq','20002','朋友','user','大家好',10,'[{"role": "user", "content": "\u670b\u53cb: \u5927\u5bb6\u597d"}]');
INSERT INTO "messages" VALUES(4,1.79891374096499204638e+09,'qq:group:30003',1,'2027-01-03','qq','','','assistant','echo: 朋友: 大家好',16,'[{"role": "assistant", "content": "echo: \u670b\u53cb: \u5927\u5bb6\u597d", "reasoning_content": "Thinking it over."}]');
INSERT INTO "messages" VALUES(5,1.79891374104381203654e+09,'person:2:direct',0,'2027-01-03','qq','20002','朋友','user','request-0-',7,'[]');
INSERT INTO "messages" VALUES(6,1.79891374104381203654e+09,'person:2:direct',1,'2027-01-03','qq','','','assistant','~~~
Set for Sunday 2027-01-03 09:00 (UTC+0800). A receipt follows your answer.
~~~',103,'[{"role": "assistant", "content": "", "reasoning_content": "Thinking it over.", "tool_calls": [{"id": "call_09b711000194", "type": "function", "function": {"name": "set_reminder", "arguments": "{\"text\":\"\u5403\u836f\",\"cron\":\"0 9 * * *\"}"}}]}, {"role": "tool", "tool_call_id": "call_09b711000194", "content": "Set for Sunday 2027-01-03 09:00 (UTC+0800). A receipt follows your answer."}, {"role": "assistant", "content": "~~~\nSet for Sunday 2027-01-03 09:00 (UTC+0800). A receipt follows your answer.\n~~~", "reasoning_content": "Thinking it over."}]');
INSERT INTO "messages" VALUES(7,1.79891374111366701129e+09,'person:1:direct',2,'2027-01-03','telegram','1001','owner','user','request-1-',7,'[]');
INSERT INTO "messages" VALUES(8,1.79891374111366701129e+09,'person:1:direct',3,'2027-01-03','telegram','','','assistant','~~~
Nothing has happened yet. After your answer the owner is shown the draft, its number and how to confirm it. Do not repeat it, and do not say that it is done.
~~~',147,'[{"role": "assistant", "content": "", "reasoning_content": "Thinking it over.", "tool_calls": [{"id": "call_7cb55a385c5c", "type": "function", "function": {"name": "send_qq_message", "arguments": "{\"recipient\":\"20002\",\"content\":\"\u4f60\u597d\"}"}}]}, {"role": "tool", "tool_call_id": "call_7cb55a385c5c", "content": "Nothing has happened yet. After your answer the owner is shown the draft, its number and how to confirm it. Do not repeat it, and do not say that it is done."}, {"role": "assistant", "content": "~~~\nNothing has happened yet. After your answer the owner is shown the draft, its number and how to confirm it. Do not repeat it, and do not say that it is done.\n~~~", "reasoning_content": "Thinking it over."}]');
CREATE TABLE model_calls (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	purpose TEXT NOT NULL, 
	task_id INTEGER, 
	person_id INTEGER, 
	model TEXT NOT NULL, 
	input_tokens INTEGER NOT NULL, 
	output_tokens INTEGER NOT NULL, 
	cached_tokens INTEGER NOT NULL, 
	cost_usd DOUBLE NOT NULL, 
	CONSTRAINT pk_model_calls PRIMARY KEY (id)
);
INSERT INTO "model_calls" VALUES(1,1.79891373514044308661e+09,'fix',1,NULL,'anthropic/claude-opus-4-8',756,27,0,4.45500000000000062616e-03);
INSERT INTO "model_calls" VALUES(2,1.79891373605050110817e+09,'review',2,NULL,'anthropic/claude-opus-4-8',1206,46,0,7.18000000000000061783e-03);
INSERT INTO "model_calls" VALUES(3,1.79891373607658290861e+09,'review',2,NULL,'anthropic/claude-opus-4-8',444,16,0,2.62000000000000036678e-03);
INSERT INTO "model_calls" VALUES(4,1798913737.83546,'evaluation',3,NULL,'anthropic/claude-opus-4-8',294,20,0,1.97000000000000039662e-03);
INSERT INTO "model_calls" VALUES(5,1798913738.70645,'fix',4,NULL,'anthropic/claude-opus-4-8',1929,1,0,9.67000000000000151101e-03);
INSERT INTO "model_calls" VALUES(6,1.79891373876947307589e+09,'fix',4,NULL,'anthropic/claude-opus-4-8',1977,1,0,9.9100000000000021405e-03);
INSERT INTO "model_calls" VALUES(7,1.79891373881906199453e+09,'fix',4,NULL,'anthropic/claude-opus-4-8',2052,24,0,0.01086);
INSERT INTO "model_calls" VALUES(8,1.79891374064882898333e+09,'review',5,NULL,'anthropic/claude-opus-4-8',842,15,0,4.58500000000000053346e-03);
INSERT INTO "model_calls" VALUES(9,1.79891374083668804167e+09,'chat',NULL,1,'moonshot/kimi-k2.6',445,4,0,0.00043875);
INSERT INTO "model_calls" VALUES(10,1.79891374096524596219e+09,'chat',NULL,2,'moonshot/kimi-k2.6',408,4,0,0.0004036);
INSERT INTO "model_calls" VALUES(11,1.79891374103450894361e+09,'chat',NULL,2,'moonshot/kimi-k2.6',411,1,0,0.00039445);
INSERT INTO "model_calls" VALUES(12,1.7989137410440878868e+09,'chat',NULL,2,'moonshot/kimi-k2.6',430,21,0,0.0004925);
INSERT INTO "model_calls" VALUES(13,1798913741.0967,'chat',NULL,1,'moonshot/kimi-k2.6',451,1,0,4.32449999999999967672e-04);
INSERT INTO "model_calls" VALUES(14,1.79891374111388897892e+09,'chat',NULL,1,'moonshot/kimi-k2.6',491,42,0,6.34449999999999944555e-04);
CREATE TABLE outbound_drafts (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	approval_id INTEGER, 
	conversation_id TEXT NOT NULL, 
	actor_platform TEXT NOT NULL, 
	actor_user_id TEXT NOT NULL, 
	report_to JSON, 
	kind VARCHAR(32) NOT NULL, 
	recipient TEXT NOT NULL, 
	content TEXT NOT NULL, 
	details JSON NOT NULL, 
	expires_at DOUBLE NOT NULL, 
	status VARCHAR(32) NOT NULL, 
	error TEXT, 
	CONSTRAINT pk_outbound_drafts PRIMARY KEY (id), 
	CONSTRAINT fk_outbound_drafts_approval_id FOREIGN KEY(approval_id) REFERENCES approvals (id), 
	CONSTRAINT uq_outbound_drafts_approval_id UNIQUE (approval_id)
);
INSERT INTO "outbound_drafts" VALUES(1,1798913741.11656,3,'person:1:direct','telegram','1001','{"platform": "telegram", "chat_id": "1001", "is_group": false, "thread_id": null}','message','QQ user 20002','你好','{"platform": "qq", "chat_id": "20002", "is_group": false, "thread_id": null}',1.79891434111366701129e+09,'pending',NULL);
CREATE TABLE outcome_signals (
	action_id INTEGER NOT NULL, 
	fate VARCHAR(32), 
	follow_ups INTEGER NOT NULL, 
	thumbs_up INTEGER NOT NULL, 
	thumbs_down INTEGER NOT NULL, 
	readable BOOLEAN NOT NULL, 
	next_look DOUBLE, 
	CONSTRAINT pk_outcome_signals PRIMARY KEY (action_id), 
	CONSTRAINT fk_outcome_signals_action_id FOREIGN KEY(action_id) REFERENCES task_actions (id)
);
INSERT INTO "outcome_signals" VALUES(1,'open',0,0,0,1,1.79900373742655491824e+09);
INSERT INTO "outcome_signals" VALUES(2,NULL,0,0,0,1,1.79900373742655491824e+09);
CREATE TABLE persons (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	display_name TEXT NOT NULL, 
	merged_into_person_id INTEGER, 
	CONSTRAINT pk_persons PRIMARY KEY (id)
);
INSERT INTO "persons" VALUES(1,1.79891374073255109781e+09,'owner',NULL);
INSERT INTO "persons" VALUES(2,1.79891374090866303439e+09,'朋友',NULL);
CREATE TABLE policy_copies (
	source TEXT NOT NULL, 
	revision TEXT NOT NULL, 
	files JSON NOT NULL, 
	saved_at DOUBLE NOT NULL, 
	CONSTRAINT pk_policy_copies PRIMARY KEY (source)
);
INSERT INTO "policy_copies" VALUES('/srv/policy','973d52fe7527','{"agents/engineer.yaml": "YWxsb3dlZF9vcGVyYXRpb25zOgotIGNvbW1lbnQKLSBvcGVuLWlzc3VlCi0gcHVzaAotIG9wZW4tcHIKYWxsb3dlZF9yZXBvczoKLSBhY21lL3dlYgpjb21tYW5kOgotIHB5dGhvbjMKLSAtYwotICJcbmltcG9ydCBqc29uLCBvcywgcGF0aGxpYiwgc3lzLCB1cmxsaWIucmVxdWVzdFxuZW52ID0gb3MuZW52aXJvblxuc2tpbGxzID0gW3BhdGgucmVhZF90ZXh0KClcCiAgXCBmb3IgcGF0aCBpbiBwYXRobGliLlBhdGgoZW52W1wiR1VHQUJPQk9fU0tJTExTX0RJUlwiXSkuZ2xvYihcIiovKi5tZFwiKV1cbnRydXN0ZWRcCiAgXCA9IHBhdGhsaWIuUGF0aChlbnZbXCJHVUdBQk9CT19JTlNUUlVDVElPTlNfRklMRVwiXSkucmVhZF90ZXh0KClcbnNlZW4gPSB7XCJlbnZcIlwKICA6IGRpY3QoZW52KSwgXCJza2lsbHNcIjogc2tpbGxzLCBcImZpbGVzXCI6IHNvcnRlZChvcy5saXN0ZGlyKCkpfVxuYm9keSA9IHtcbiAgXAogIFwgIFwibW9kZWxcIjogZW52W1wiR1VHQUJPQk9fTU9ERUxcIl0sXG4gICAgXCJtYXhfdG9rZW5zXCI6IDEwMDAsXG4gICAgXCJzeXN0ZW1cIlwKICA6IHRydXN0ZWQsXG4gICAgXCJtZXNzYWdlc1wiOiBbe1wicm9sZVwiOiBcInVzZXJcIiwgXCJjb250ZW50XCI6IHN5cy5zdGRpbi5yZWFkKClcCiAgXCArIFwiXFxuW3NjcmlwdGVkIGFnZW50XVwiICsganNvbi5kdW1wcyhzZWVuKX1dLFxufVxuaGVhZGVycyA9IHtcIngtYXBpLWtleVwiOlwKICBcIGVudltcIkFOVEhST1BJQ19BUElfS0VZXCJdLCBcImNvbnRlbnQtdHlwZVwiOiBcImFwcGxpY2F0aW9uL2pzb25cIn1cbnVybCA9IGVudltcIlwKICBBTlRIUk9QSUNfQkFTRV9VUkxcIl0gKyBcIi92MS9tZXNzYWdlc1wiXG5yZXBseSA9IHVybGxpYi5yZXF1ZXN0LnVybG9wZW4odXJsbGliLnJlcXVlc3QuUmVxdWVzdCh1cmwsXAogIFwganNvbi5kdW1wcyhib2R5KS5lbmNvZGUoKSwgaGVhZGVycykpXG5vcmRlciA9IGpzb24ubG9hZHMoanNvbi5sb2FkKHJlcGx5KVtcImNvbnRlbnRcIlwKICBdWzBdW1widGV4dFwiXSlcbmZvciBuYW1lLCB0ZXh0IGluIG9yZGVyW1wiZmlsZXNcIl0uaXRlbXMoKTpcbiAgICBwYXRobGliLlBhdGgobmFtZSkud3JpdGVfdGV4dCh0ZXh0KVxuXAogIHByaW50KG9yZGVyW1wibG9nXCJdLCBmaWxlPXN5cy5zdGRlcnIpXG5wcmludChvcmRlcltcInNheXNcIl0pXG4iCnJ1bnRpbWU6IGNvbW1hbmQK", "policies/repos.yaml": "cmVwb3M6CiAgYWNtZS93ZWI6CiAgICBhZ2VudHM6CiAgICAtIGVuZ2luZWVyCiAgICBjaGVja3M6CiAgICAtICd0cnVlJwo=", "projects/web.yaml": "cmVwbzogYWNtZS93ZWIKc2NoZWR1bGU6IDAgMCAyOSAyICoKc291cmNlczoKLSBsYWJlbHM6CiAgLSBmaXgKICB0eXBlOiBnaC1sYWJlbAo="}',1.79891373421431493761e+09);
CREATE TABLE project_ticks (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	project TEXT NOT NULL, 
	outcome VARCHAR(32) NOT NULL, 
	source TEXT NOT NULL, 
	task_id INTEGER, 
	notes JSON NOT NULL, 
	CONSTRAINT pk_project_ticks PRIMARY KEY (id), 
	CONSTRAINT fk_project_ticks_task_id FOREIGN KEY(task_id) REFERENCES tasks (id)
);
INSERT INTO "project_ticks" VALUES(1,1.79891373452784895893e+09,'web','picked','gh-label',1,'[{"source": "gh-label", "reason": "chosen", "name": "acme/web#1", "title": "Look at the price"}]');
INSERT INTO "project_ticks" VALUES(2,1.79891373747578692436e+09,'acme/web','idle','',NULL,'[{"source": "queued", "reason": "needs_approval", "name": "acme/web#2", "title": "Mine too"}]');
INSERT INTO "project_ticks" VALUES(3,1.79891373786710500716e+09,'acme/web','idle','',NULL,'[{"source": "queued", "reason": "handled", "number": 2}]');
CREATE TABLE pull_requests (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	repo_id INTEGER NOT NULL, 
	repo TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	improvement_id INTEGER, 
	title TEXT NOT NULL, 
	url TEXT NOT NULL, 
	author TEXT NOT NULL, 
	status VARCHAR(32) NOT NULL, 
	head_sha TEXT NOT NULL, 
	head_branch TEXT NOT NULL, 
	base_branch TEXT NOT NULL, 
	merged_sha TEXT, 
	files INTEGER NOT NULL, 
	additions INTEGER NOT NULL, 
	deletions INTEGER NOT NULL, 
	checks_status TEXT NOT NULL, 
	why TEXT NOT NULL, 
	changes TEXT NOT NULL, 
	proof TEXT NOT NULL, 
	flags JSON NOT NULL, 
	revisions JSON NOT NULL, 
	shared BOOLEAN NOT NULL, 
	paths JSON NOT NULL, 
	protected_paths JSON NOT NULL, 
	listed_for TEXT NOT NULL, 
	built_sha TEXT, 
	cost_usd DOUBLE NOT NULL, 
	review_verdict TEXT NOT NULL, 
	reviewed_sha TEXT, 
	card_after DOUBLE, 
	merging BOOLEAN NOT NULL, 
	rejected BOOLEAN NOT NULL, 
	corrections JSON NOT NULL, 
	CONSTRAINT pk_pull_requests PRIMARY KEY (id), 
	CONSTRAINT uq_pull_requests_repo_id_number UNIQUE (repo_id, number)
);
INSERT INTO "pull_requests" VALUES(1,1.79891374058184790613e+09,1022,'acme/stats',2,2,'Divide by the count','https://github.test/acme/stats/pull/2','gugabobo-bot','open','b2a1935fc09a61fde884ad896a4db8d875e0bf1d','gugabobo/fix/1-mean-is-too-low-af2040','main',NULL,2,9,1,'missing','A small, testable bug.','The divisor was one too many.','Proven: the new tests fail before the change and pass after it','[]','[]',0,'["stats.py", "tests/means.py"]','[]','1022#2 b2a1935fc09a61fde884ad896a4db8d875e0bf1d main','b2a1935fc09a61fde884ad896a4db8d875e0bf1d',3.04400000000000017785e-02,'No problems found.','b2a1935fc09a61fde884ad896a4db8d875e0bf1d',NULL,0,0,'[]');
CREATE TABLE pull_review_verdicts (
	repo_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	sha TEXT NOT NULL, 
	verdict TEXT NOT NULL, 
	CONSTRAINT pk_pull_review_verdicts PRIMARY KEY (repo_id, number)
);
INSERT INTO "pull_review_verdicts" VALUES(1000,3,'c8f927c7ff18698d50a80404c416d9844ba59032','Findings: 1 major.');
INSERT INTO "pull_review_verdicts" VALUES(1022,2,'b2a1935fc09a61fde884ad896a4db8d875e0bf1d','No problems found.');
CREATE TABLE reminders (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	created_at DOUBLE NOT NULL, 
	account_id INTEGER NOT NULL, 
	user_name TEXT NOT NULL, 
	platform TEXT NOT NULL, 
	chat_id TEXT NOT NULL, 
	is_group BOOLEAN NOT NULL, 
	thread_id TEXT, 
	text TEXT NOT NULL, 
	cron TEXT, 
	due_at DOUBLE NOT NULL, 
	job_id INTEGER, 
	CONSTRAINT fk_reminders_account_id FOREIGN KEY(account_id) REFERENCES channel_accounts (id)
);
INSERT INTO "reminders" VALUES(1,1.79891374104782700545e+09,2,'朋友','qq','20002',0,NULL,'吃药','0 9 * * *',1798938000.0,54);
CREATE TABLE repairs (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	pull_request_id INTEGER NOT NULL, 
	cause TEXT NOT NULL, 
	improvement_id INTEGER, 
	CONSTRAINT pk_repairs PRIMARY KEY (id), 
	CONSTRAINT fk_repairs_pull_request_id FOREIGN KEY(pull_request_id) REFERENCES pull_requests (id)
);
CREATE TABLE search_postings (
	conversation_id TEXT NOT NULL, 
	term TEXT NOT NULL, 
	block INTEGER NOT NULL, 
	positions BLOB NOT NULL, 
	CONSTRAINT pk_search_postings PRIMARY KEY (conversation_id, term, block)
)
 WITHOUT ROWID

;
CREATE TABLE sent_messages (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	delivery_id INTEGER NOT NULL, 
	platform TEXT NOT NULL, 
	chat_id TEXT NOT NULL, 
	message_id TEXT NOT NULL, 
	CONSTRAINT pk_sent_messages PRIMARY KEY (id), 
	CONSTRAINT fk_sent_messages_delivery_id FOREIGN KEY(delivery_id) REFERENCES deliveries (id) ON DELETE CASCADE
);
INSERT INTO "sent_messages" VALUES(1,1.79891373758869791031e+09,2,'telegram','1001','1');
INSERT INTO "sent_messages" VALUES(2,1.79891373759165811539e+09,1,'qq','20001','100592295');
INSERT INTO "sent_messages" VALUES(3,1798913740.70729,4,'telegram','1001','2');
INSERT INTO "sent_messages" VALUES(4,1798913740.70782,3,'qq','20001','1232749178');
INSERT INTO "sent_messages" VALUES(5,1.79891374074965596204e+09,5,'telegram','1001','4');
INSERT INTO "sent_messages" VALUES(6,1.7989137408485240936e+09,6,'telegram','1001','6');
INSERT INTO "sent_messages" VALUES(7,1.79891374089428591727e+09,7,'telegram','1001','8');
INSERT INTO "sent_messages" VALUES(8,1.79891374091686892513e+09,8,'telegram','1001','10');
INSERT INTO "sent_messages" VALUES(9,1.79891374097257399555e+09,9,'qq','30003','1036751072');
INSERT INTO "sent_messages" VALUES(10,1.79891374105475401875e+09,10,'qq','20002','1254924406');
INSERT INTO "sent_messages" VALUES(11,1798913741.05821,11,'qq','20002','1901017149');
INSERT INTO "sent_messages" VALUES(12,1.79891374112344598775e+09,12,'telegram','1001','12');
INSERT INTO "sent_messages" VALUES(13,1.79891374112993192671e+09,13,'telegram','1001','13');
CREATE TABLE switches_off (
	name TEXT NOT NULL, 
	CONSTRAINT pk_switches_off PRIMARY KEY (name)
);
CREATE TABLE task_actions (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	task_id INTEGER NOT NULL, 
	action TEXT NOT NULL, 
	refusal TEXT, 
	number INTEGER, 
	ref TEXT NOT NULL, 
	url TEXT NOT NULL, 
	CONSTRAINT pk_task_actions PRIMARY KEY (id), 
	CONSTRAINT fk_task_actions_task_id FOREIGN KEY(task_id) REFERENCES tasks (id)
);
INSERT INTO "task_actions" VALUES(1,1.79891373524584197995e+09,1,'comment',NULL,1,'1015','https://github.test/acme/web/issues/1#issuecomment-1015');
INSERT INTO "task_actions" VALUES(2,1.79891373609523797039e+09,2,'review',NULL,3,'1020','https://github.test/acme/web/pull/3#pullrequestreview-1020');
INSERT INTO "task_actions" VALUES(3,1.79891374058184790613e+09,4,'push',NULL,2,'b2a1935fc09a61fde884ad896a4db8d875e0bf1d','');
INSERT INTO "task_actions" VALUES(4,1.79891374058184790613e+09,4,'open-pr',NULL,2,'','https://github.test/acme/stats/pull/2');
INSERT INTO "task_actions" VALUES(5,1.79891374066462492948e+09,5,'review',NULL,2,'1025','https://github.test/acme/stats/pull/2#pullrequestreview-1025');
CREATE TABLE task_events (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	task_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	detail JSON NOT NULL, 
	CONSTRAINT pk_task_events PRIMARY KEY (id), 
	CONSTRAINT fk_task_events_task_id FOREIGN KEY(task_id) REFERENCES tasks (id)
);
INSERT INTO "task_events" VALUES(1,1.79891373452784895893e+09,1,'picked','{"source": "gh-label", "by": "maintainer", "policy": "973d52fe7527"}');
INSERT INTO "task_events" VALUES(2,1.7989137345795660019e+09,1,'claimed','{"grant": "comment"}');
INSERT INTO "task_events" VALUES(3,1.79891373459226703648e+09,1,'started','{"branch": "gugabobo/engineer/1-look-at-the-price-004dc7"}');
INSERT INTO "task_events" VALUES(4,1.79891373466368508339e+09,1,'agent_started','{"model": "anthropic/claude-opus-4-8"}');
INSERT INTO "task_events" VALUES(5,1798913735.21711,1,'agent_ended','{"ending": "done", "runtime": "command", "turns": 1, "files": 0}');
INSERT INTO "task_events" VALUES(6,1.7989137352201530933e+09,1,'finished','{"outcome": "no_changes"}');
INSERT INTO "task_events" VALUES(7,1.79891373609523797039e+09,2,'finished','{"outcome": "reviewed"}');
INSERT INTO "task_events" VALUES(8,1.79891373784726691245e+09,3,'finished','{"outcome": "fixing"}');
INSERT INTO "task_events" VALUES(9,1.79891373787746095651e+09,4,'started','{"branch": "gugabobo/fix/1-mean-is-too-low-af2040"}');
INSERT INTO "task_events" VALUES(10,1.79891373795055890079e+09,4,'agent_started','{"model": "anthropic/claude-opus-4-8"}');
INSERT INTO "task_events" VALUES(11,1798913738.95741,4,'agent_ended','{"ending": "done", "runtime": "claude", "turns": 3, "files": 2}');
INSERT INTO "task_events" VALUES(12,1.79891373897173404696e+09,4,'checking','{}');
INSERT INTO "task_events" VALUES(13,1.79891374047086501121e+09,4,'checked','{"proof": "proven", "failed": []}');
INSERT INTO "task_events" VALUES(14,1.79891374058184790613e+09,4,'finished','{"outcome": "pr_open"}');
INSERT INTO "task_events" VALUES(15,1.79891374066462492948e+09,5,'finished','{"outcome": "reviewed"}');
CREATE TABLE task_verdicts (
	task_id INTEGER NOT NULL, 
	run_at DOUBLE NOT NULL, 
	merged INTEGER NOT NULL, 
	unmerged INTEGER NOT NULL, 
	corrected INTEGER NOT NULL, 
	completed INTEGER NOT NULL, 
	not_planned INTEGER NOT NULL, 
	thumbs_up INTEGER NOT NULL, 
	thumbs_down INTEGER NOT NULL, 
	CONSTRAINT pk_task_verdicts PRIMARY KEY (task_id), 
	CONSTRAINT fk_task_verdicts_task_id FOREIGN KEY(task_id) REFERENCES tasks (id)
);
CREATE TABLE tasks (
	id INTEGER NOT NULL, 
	created_at DOUBLE NOT NULL, 
	kind VARCHAR(32) NOT NULL, 
	repo TEXT NOT NULL, 
	number INTEGER, 
	title TEXT NOT NULL, 
	source TEXT NOT NULL, 
	project TEXT NOT NULL, 
	agent TEXT NOT NULL, 
	model TEXT NOT NULL, 
	status VARCHAR(32) NOT NULL, 
	outcome TEXT NOT NULL, 
	summary TEXT NOT NULL, 
	reported_success BOOLEAN, 
	turns INTEGER NOT NULL, 
	input_tokens INTEGER NOT NULL, 
	output_tokens INTEGER NOT NULL, 
	cost_usd DOUBLE NOT NULL, 
	started_at DOUBLE, 
	finished_at DOUBLE, 
	on_finish TEXT, 
	CONSTRAINT pk_tasks PRIMARY KEY (id)
);
INSERT INTO "tasks" VALUES(1,1.79891373452784895893e+09,'code','acme/web',1,'Look at the price','gh-label','web','engineer','anthropic/claude-opus-4-8','done','no_changes','Looked into it.',1,1,756,27,4.45500000000000062616e-03,1.79891373459226703648e+09,1.7989137352201530933e+09,'assignment.ended');
INSERT INTO "tasks" VALUES(2,1.79891373564694595334e+09,'review','acme/web',3,'A change','review-scan','acme/web','','anthropic/claude-opus-4-8','done','reviewed','Findings: 1 major.',NULL,0,1650,62,9.8000000000000014183e-03,1.79891373565699911121e+09,1.79891373609523797039e+09,NULL);
INSERT INTO "tasks" VALUES(3,1.79891373658496093752e+09,'evaluation','acme/stats',1,'mean() is too low','scan','acme/stats','','anthropic/claude-opus-4-8','done','fixing','A small, testable bug.',NULL,0,294,20,1.97000000000000039662e-03,1798913736.60629,1.79891373784726691245e+09,NULL);
INSERT INTO "tasks" VALUES(4,1.79891373784726691245e+09,'code','acme/stats',1,'mean() is too low','issue','acme/stats','','anthropic/claude-opus-4-8','done','pr_open','The divisor was one too many.',1,3,5958,26,3.04400000000000017785e-02,1.79891373787746095651e+09,1.79891374058184790613e+09,NULL);
INSERT INTO "tasks" VALUES(5,1.79891374058184790613e+09,'review','acme/stats',2,'Divide by the count','fix','acme/stats','','anthropic/claude-opus-4-8','done','reviewed','No problems found.',NULL,0,842,15,4.58500000000000053346e-03,1.79891374060363698006e+09,1.79891374066462492948e+09,NULL);
CREATE TABLE ticks (
	name TEXT NOT NULL, 
	slot INTEGER NOT NULL, 
	CONSTRAINT pk_ticks PRIMARY KEY (name)
);
INSERT INTO "ticks" VALUES('policy',3597827481);
INSERT INTO "ticks" VALUES('review',5996379);
INSERT INTO "ticks" VALUES('issues',2998189);
INSERT INTO "ticks" VALUES('sweep',2998189);
INSERT INTO "ticks" VALUES('handovers:acme/web',3597827481);
INSERT INTO "ticks" VALUES('labels:acme/web:fix,gugabobo:queued',20820);
INSERT INTO "ticks" VALUES('outcomes',499698);
INSERT INTO "ticks" VALUES('pulse',1798913736);
CREATE TABLE workers (
	id TEXT NOT NULL, 
	queues JSON NOT NULL, 
	seen_at DOUBLE NOT NULL, 
	CONSTRAINT pk_workers PRIMARY KEY (id)
);
INSERT INTO "workers" VALUES('host-32164-7e8de6','["control", "chat", "memory", "github", "sandbox", "send-telegram", "send-qq"]',1.79891373630663204191e+09);
CREATE INDEX ix_approvals_kind_id ON approvals (kind, id);
CREATE INDEX ix_approvals_kind_subject ON approvals (kind, subject);
CREATE INDEX ix_approvals_status_id ON approvals (status, id);
CREATE INDEX ix_approvals_status_kind ON approvals (status, kind);
CREATE INDEX ix_deliveries_notices ON deliveries (id) WHERE topic IS NOT NULL;
CREATE INDEX ix_deliveries_status_id ON deliveries (status, id);
CREATE INDEX ix_deliveries_topic ON deliveries (topic);
CREATE INDEX ix_jobs_due ON jobs (status, queue, run_at);
CREATE INDEX ix_jobs_lane ON jobs (lane, status, id);
CREATE UNIQUE INDEX ix_jobs_lane_head ON jobs (lane) WHERE status IN ('queued', 'running');
CREATE INDEX ix_jobs_root_id ON jobs (root_id);
CREATE INDEX ix_jobs_subject ON jobs (subject);
CREATE INDEX ix_jobs_work ON jobs (id) WHERE subject IS NOT NULL;
CREATE INDEX ix_memory_items_subject ON memory_items (subject);
CREATE INDEX ix_messages_conversation_id_position ON messages (conversation_id, position);
CREATE INDEX ix_model_calls_created_at ON model_calls (created_at);
CREATE INDEX ix_model_calls_task_id ON model_calls (task_id);
CREATE INDEX ix_persons_merged_into_person_id ON persons (merged_into_person_id);
CREATE INDEX ix_pull_requests_improvement_id ON pull_requests (improvement_id);
CREATE INDEX ix_pull_requests_status_id ON pull_requests (status, id);
CREATE INDEX ix_pull_requests_status_number ON pull_requests (status, number);
CREATE INDEX ix_tasks_created_at ON tasks (created_at);
CREATE INDEX ix_tasks_figures ON tasks (project, created_at, model, source, kind, status, reported_success, input_tokens, output_tokens, cost_usd);
CREATE INDEX ix_tasks_model_created_at ON tasks (model, created_at);
CREATE INDEX ix_tasks_project_id ON tasks (project, id);
CREATE INDEX ix_tasks_repo_number ON tasks (repo, number);
CREATE INDEX ix_tasks_source_created_at ON tasks (source, created_at);
CREATE INDEX ix_tasks_status_id ON tasks (status, id);
CREATE INDEX ix_assignments_stage ON assignments (stage);
CREATE INDEX ix_channel_accounts_person_id ON channel_accounts (person_id);
CREATE INDEX ix_code_review_runs_status ON code_review_runs (status);
CREATE INDEX ix_deployment_records_target_revision ON deployment_records (target_revision);
CREATE INDEX ix_deployment_records_updated_at ON deployment_records (updated_at);
CREATE INDEX ix_github_issue_runs_improvement_id ON github_issue_runs (improvement_id);
CREATE INDEX ix_improvement_reflections_pull_request_id ON improvement_reflections (pull_request_id);
CREATE INDEX ix_improvement_reflections_repo_id ON improvement_reflections (repo_id);
CREATE INDEX ix_improvement_tasks_runner_status ON improvement_tasks (runner_status);
CREATE INDEX ix_outbound_drafts_conversation_id ON outbound_drafts (conversation_id);
CREATE INDEX ix_project_ticks_created_at ON project_ticks (created_at);
CREATE INDEX ix_project_ticks_project_id ON project_ticks (project, id);
CREATE UNIQUE INDEX ix_repairs_pull_request_id_cause ON repairs (pull_request_id, cause);
CREATE INDEX ix_sent_messages_delivery_id ON sent_messages (delivery_id);
CREATE INDEX ix_sent_messages_platform_chat_id_message_id ON sent_messages (platform, chat_id, message_id);
CREATE INDEX ix_task_actions_task_id ON task_actions (task_id);
CREATE INDEX ix_task_events_task_id ON task_events (task_id);
CREATE INDEX ix_task_verdicts_run_at ON task_verdicts (run_at);
CREATE INDEX ix_account_link_codes_issuer_id ON account_link_codes (issuer_id);
CREATE INDEX ix_account_zones_account_id ON account_zones (account_id);
CREATE INDEX ix_code_review_findings_repository_id_state_pr_number ON code_review_findings (repository_id, state, pr_number);
CREATE INDEX ix_code_review_findings_run_id ON code_review_findings (run_id);
CREATE INDEX ix_outcome_signals_next_look ON outcome_signals (next_look);
CREATE INDEX ix_reminders_account_id ON reminders (account_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('jobs',59);
INSERT INTO "sqlite_sequence" VALUES('memory_items',1);
INSERT INTO "sqlite_sequence" VALUES('reminders',1);
COMMIT;
