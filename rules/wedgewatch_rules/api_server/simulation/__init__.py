"""What the API server would hold before and after an update, worked out from two manifests.

    base --decode--> lifecycle.created --> old
                                            |
    head -------------------------------> merge --decode--> lifecycle.updated --> new

`make conformance` compares the verdicts that rest on this with those of a real server.
"""
