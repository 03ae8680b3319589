# Why something goes unchecked. The first cause whose pattern is found in a reason counts.
offline:
  pattern: the review is offline
  title: The review is offline
  remedy: Run it once with the network, which fills the cache.
host-not-allowed:
  pattern: is not on\b
  title: A host is not allowed
  remedy: Add the host to `WEDGEWATCH_CHART_HOSTS`, or name a mirror in `WEDGEWATCH_MIRRORS`.
host-down:
  pattern: do(es)? not answer|breaks off|status (429|5\d\d)|fetched.* takes longer than
  title: A host is down
  remedy: Run the review again later.
not-fetched:
  pattern: not fetched
  title: A source cannot be fetched
  remedy: Check its address. A private source needs a login, and must be in use on the base branch.
not-run:
  pattern: no values were found that run
  title: Edited lines of a chart never ran
  remedy: Add a file of values that runs them to the chart's `ci` folder, or review them by hand.
limit:
  pattern: the limit of
  title: A limit is passed
  remedy: Review it by hand, or split it up.
live-state:
  pattern: live system|without the values in|this commit does not show|encrypted
  title: The repository does not show all that decides it
  remedy: Review that part by hand.
plug-in:
  pattern: plug-in|runs a program|without the \w+ function
  title: A plug-in or a program renders it
  remedy: Review it by hand, or commit what it renders.
other-tool:
  pattern: (is|are) not read|evaluates this
  title: Its language is not read
  remedy: Review it by hand. To hear no more of it, list it under `skip` in the settings.
set-aside:
  pattern: nothing shows that|take as not deployed
  title: It does not seem to be deployed
  remedy: Name its folder under `targets` in the settings if it is, and under `skip` if it is not.
unused:
  pattern: no Target|no chart in this|that was found takes it
  title: Nothing that was found takes it
  remedy: Deploy it from this repository, or list it under `skip` in the settings.
does-not-render:
  pattern: fails\b|cannot be compared with base|is not in this repository|is missing|has no \w+ in
  title: It does not render
  remedy: Mend it, or list it under `skip` in the settings if nobody deploys it.
other:
  pattern: ""
  title: Other causes
  remedy: Review it by hand.
