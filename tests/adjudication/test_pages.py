"""Who may open what, and what a program finds in the API."""

from webapp.accounts.services import create_api_token


def test_each_page_asks_for_its_role(episode, desk, outsider, owner, curator, admin, as_user):
    work = desk.claim()
    work.finish("yes")
    people = (None, outsider, owner, desk.user, curator, admin)
    expected = {
        "/review/": (302, 403, 403, 200, 403, 200),
        "/review/next/": (302, 403, 403, 200, 403, 200),
        work.assignment["url"]: (302, 403, 403, 200, 403, 404),
        "/review/agreement/": (302, 403, 403, 200, 200, 200),
        "/review/flags/": (302, 403, 403, 403, 403, 200),
        f"/review/episodes/{episode.pk}/": (302, 403, 200, 200, 200, 200),
    }
    clients = [as_user(person) for person in people]
    found = {url: tuple(client.get(url).status_code for client in clients) for url in expected}
    assert found == expected


def test_the_queue_says_what_waits_for_whom(double, play, desk):
    assert "The queue is empty" in desk.client.get("/review/").text
    play(tasks=4)
    desk.review("yes")
    desk.claim().post("flag", reason="broken")

    [row] = desk.client.get("/review/").context["rows"]
    assert (row.yours, row.others, row.flagged) == (2, 1, 1)


def test_closed_reviews_are_listed_to_whoever_may_see_their_episodes(play, desk, owner, as_user):
    public = play(run={"is_public": True})
    private = play()
    desk.review("yes")
    desk.review("yes")

    page = as_user(None).get("/api/v1/reviews/").json()
    assert page["next"] is None
    assert [(each["run"], each["strict_pass"]) for each in page["results"]] == [
        (str(public.pk), True)
    ]
    [own] = as_user(owner).get(f"/api/v1/reviews/?run={private.pk}").json()["results"]
    assert own["values"]["gates.constraint_1"] is True
    assert as_user(None).get("/api/v1/reviews/?run=nonsense").status_code == 400


def test_a_program_reviews_with_a_token(episode, reviewer, client):
    headers = {"Authorization": f"Bearer {create_api_token(reviewer, 'script')}"}

    def post(path, **body):
        url = f"/api/v1/reviews/assignments/{path}"
        return client.post(url, body, "application/json", headers=headers).json()

    work = post("")
    id = work["sheet"]["assignment"]["id"]
    for criterion in work["case"]["criteria"]:
        post(f"{id}/verdicts/", criterion=criterion["key"], revision=1, answer="yes")
    assert post(f"{id}/submit/")["outcome"] == "closed"
