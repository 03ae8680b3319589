apiVersion: v2
name: wedgewatch
description: A GitHub App that reviews infrastructure pull requests for changes that wedge.
version: 0.1.0
appVersion: 0.1.0
