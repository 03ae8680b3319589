image:
  repository: registry.example.com/wedgewatch
