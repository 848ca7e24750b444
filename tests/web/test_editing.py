"""What an owner edits over HTTP is kept whole, and by the same rules as anywhere else."""

from gugabobo.chat.memory.tables import Memory

KEY = "sk-" + "x" * 30


async def test_the_editor_gets_all_of_a_persona_that_the_model_is_shown_in_part(world):
    (world.home / "rules.md").write_text(rules := "Be kind. " * 20 + "The last rule.\n")
    await world.start(prompt_guidance_max_chars=150)
    assert (await world.http.get("/guidance/rules.md")).json()["text"] == rules
    assert "The last rule." in (await world.http.get("/dashboard/persona")).text

    saved = await world.http.put("/guidance/soul.md", json={"text": f"The key is {KEY}"})
    assert saved.json()["text"] == "The key is [redacted]\n"


async def test_a_memory_that_is_added_again_stays_as_it_was(world):
    await world.cli("memory", "add", "tea", "--importance", 9, "--memory-type", "preference")
    await world.cli("memory", "add", "tea")
    await world.start()
    assert (await world.http.post("/memories", json={"content": "tea"})).is_success
    assert [(m.importance, m.memory_type) for m in world.rows(Memory)] == [(9, "preference")]
    assert len((await world.http.get("/memories?subject=GLOBAL")).json()) == 1


async def test_a_setting_is_read_as_init_reads_it(world):
    (world.home / ".env").write_text("GUGABOBO_LLM_PROVIDER=openai\n")
    await world.start(llm_provider=None)

    def change(**values):
        return world.http.patch("/settings", json=values)

    assert (await change(llm_provider="Kimi")).is_success
    assert "GUGABOBO_LLM_PROVIDER=moonshot" in (world.home / ".env").read_text()
    assert (await change(llm_provider="banana")).is_client_error
    for name in ("public_url", "github_owner", "deploy_branch", "policy"):
        refused = await change(**{name: "https://elsewhere.test" if "url" in name else "other"})
        assert refused.is_client_error and name.upper() in refused.text


async def test_a_new_language_says_that_it_needs_a_restart(world):
    await world.start(language=None)
    (entry,) = (await world.http.patch("/settings", json={"language": "en"})).json()
    assert entry["needs_restart"]
