"""The part of the GraphQL API that the client uses: review threads, reactions and Projects."""

from functools import cache

from tests.fakes.github.pulls import Pull

SCHEMA = """
type Query {
  repository(owner: String!, name: String!): Repository
  repositoryOwner(login: String!): ProjectV2Owner
  node(id: ID!): Node
}
type Mutation {
  resolveReviewThread(input: Resolve!): Resolved
  updateProjectV2ItemFieldValue(input: Move!): Moved
}
input Resolve { threadId: ID! }
input Move { projectId: ID! itemId: ID! fieldId: ID! value: Value! }
input Value { singleSelectOptionId: String }
type Resolved { thread: Thread }
type Moved { projectV2Item: Item }
type PageInfo { hasNextPage: Boolean! endCursor: String }
interface Actor { login: String! }
type User implements Actor { login: String! }
type Bot implements Actor { login: String! }
union Node = PullRequestReview
type Repository {
  nameWithOwner: String!
  pullRequest(number: Int!): PullRequest
  issueOrPullRequest(number: Int!): ItemContent
}
type Issue {
  number: Int! title: String! closed: Boolean! repository: Repository! lastEditedAt: String
}
type DraftIssue { title: String }
type PullRequest {
  number: Int! title: String! closed: Boolean! repository: Repository! lastEditedAt: String
  isInMergeQueue: Boolean! reviewThreads(first: Int!, after: String): Threads!
}
type Threads { pageInfo: PageInfo! nodes: [Thread] }
type Thread {
  id: ID! path: String! line: Int isResolved: Boolean! isOutdated: Boolean! resolvedBy: User
  comments(first: Int!): Comments!
}
type Comments { nodes: [Comment] }
type Comment {
  fullDatabaseId: String body: String! author: Actor
  reactions(first: Int!, content: Content): Reactions!
}
type PullRequestReview { reactions(first: Int!, content: Content): Reactions! }
enum Content { THUMBS_UP THUMBS_DOWN LAUGH HOORAY CONFUSED HEART ROCKET EYES }
type Reactions { nodes: [Reaction] }
type Reaction { content: Content! user: User }
type ProjectV2Owner { projectV2(number: Int!): Project }
type Project {
  id: ID! field(name: String!): ProjectV2SingleSelectField
  items(first: Int!, after: String): Items!
}
type ProjectV2SingleSelectField { id: ID! options: [Option!]! }
type Option { id: String! name: String! }
type Items { pageInfo: PageInfo! nodes: [Item] }
union ItemContent = Issue | PullRequest | DraftIssue
type Item {
  id: ID! isArchived: Boolean! updatedAt: String! content: ItemContent
  fieldValueByName(name: String!): ProjectV2ItemFieldSingleSelectValue
}
type ProjectV2ItemFieldSingleSelectValue { name: String }
"""
SPELLING = {"+1": "THUMBS_UP", "-1": "THUMBS_DOWN"}


@cache
def _schema():
    import graphql

    return graphql.build_schema(SCHEMA)


@cache
def _document(query):
    import graphql

    document = graphql.parse(query)
    assert not (errors := graphql.validate(_schema(), document)), errors
    return document


def execute(github, query, variables):
    import graphql

    result = graphql.execute_sync(_schema(), _document(query), Root(github), None, variables)
    errors = []
    for error in result.errors or ():
        if not isinstance(error.original_error, LookupError):
            github.violations.append(f"GraphQL: {error.message}")
        errors.append({"type": "NOT_FOUND", "message": error.message})
    return {"data": result.data} | ({"errors": errors} if errors else {})


def _first(candidates, what):
    for candidate in candidates:
        return candidate
    raise LookupError(f"Could not resolve to {what}.")


def _connection(items, shape):
    def page(_, first, after="0"):
        assert 1 <= first <= 100, "a connection's `first` must be from 1 to 100"
        end = (start := int(after or 0)) + first
        more = {"hasNextPage": end < len(items), "endCursor": str(end)}
        return {"nodes": [shape(item) for item in items[start:end]], "pageInfo": more}

    return page


def _actor(login):
    kind = "Bot" if (login or "").endswith("[bot]") else "User"
    return login and {"__typename": kind, "login": login.removesuffix("[bot]")}


def _reactions(post):
    def page(info, first, content=None):
        every = [
            {"content": SPELLING.get(given, given.upper()), "user": {"login": login}}
            for login, given in post.reactions
        ]
        return _connection([r for r in every if content in (None, r["content"])], dict)(info, first)

    return page


def _comment(post):
    facts = {"fullDatabaseId": str(post.id), "body": post.body, "author": _actor(post.author)}
    return facts | {"reactions": _reactions(post)}


def _thread(opening):
    return {
        "id": f"PRRT_{opening.id}",
        "path": opening.path,
        "line": opening.current_line,
        "isOutdated": opening.current_line is None,
        "isResolved": opening.resolved,
        "resolvedBy": opening.resolved_by and {"login": opening.resolved_by},
        "comments": _connection([opening, *opening.replies], _comment),
    }


def _topic(topic):
    if topic is None:
        return {"__typename": "DraftIssue"}
    is_pull = isinstance(topic, Pull)
    openings = [c for c in topic.review_comments if not c.parent] if is_pull else []
    return {
        "__typename": "PullRequest" if is_pull else "Issue",
        "number": topic.number,
        "title": topic.title,
        "lastEditedAt": topic.edited_at,
        "closed": not topic.is_open,
        "isInMergeQueue": is_pull and topic.queued,
        "repository": {"nameWithOwner": topic.repo.full_name},
        "reviewThreads": _connection(openings, _thread),
    }


def _card(card):
    value = card.status and {"name": card.status}
    return {
        "id": f"PVTI_{card.id}",
        "isArchived": card.archived,
        "updatedAt": card.updated_at,
        "content": _topic(card.topic),
        "fieldValueByName": lambda _, name: value if name == "Status" else None,
    }


def _board(board):
    options = [{"id": str(index), "name": name} for index, name in enumerate(board.statuses)]
    field = {"id": f"PVTSSF_{board.number}", "options": options}
    return {
        "id": f"PVT_{board.number}",
        "items": _connection(board.cards, _card),
        "field": lambda _, name: _first([field] * (name == "Status"), f"a field named {name}"),
    }


class Root:
    def __init__(self, github):
        self._github = github

    def _pulls(self):
        return (pull for repo in self._github.repositories for pull in repo.pulls)

    def repository(self, _, owner, name):
        repo = _first(filter(None, [self._github.find(f"{owner}/{name}")]), "a Repository")

        def pull(_, number):
            return _topic(_first((p for p in repo.pulls if p.number == number), "a PullRequest"))

        return {
            "pullRequest": pull,
            "issueOrPullRequest": lambda _, number: _topic(repo.topics[number]),
        }

    def repositoryOwner(self, _, login):
        def project(_, number):
            boards = (
                b for b in self._github.boards if (b.owner, b.number) == (login.lower(), number)
            )
            return _board(_first(boards, f"a ProjectV2 with the number {number}"))

        return {"projectV2": project}

    def node(self, _, id):
        reviews = (r for pull in self._pulls() for r in pull.reviews if f"PRR_{r.id}" == id)
        return {"__typename": "PullRequestReview", "reactions": _reactions(_first(reviews, id))}

    def resolveReviewThread(self, _, input):
        comments = (comment for pull in self._pulls() for comment in pull.review_comments)
        opening = _first((c for c in comments if f"PRRT_{c.id}" == input["threadId"]), "a node")
        opening.resolve(self._github.login)
        return {"thread": _thread(opening)}

    def updateProjectV2ItemFieldValue(self, _, input):
        ids = (input["projectId"], input["fieldId"])
        boards = (
            b for b in self._github.boards if (f"PVT_{b.number}", f"PVTSSF_{b.number}") == ids
        )
        board = _first(boards, "a project")
        card = _first((c for c in board.cards if f"PVTI_{c.id}" == input["itemId"]), "an item")
        card.move(board.statuses[int(input["value"]["singleSelectOptionId"])])
        return {"projectV2Item": _card(card)}
