# Files in this directory are in Zuul's own syntax, and are merged with what resources/ describes.
- tenant:
    name: local
    source:
      gerrit:
        untrusted-projects:
          - shared-jobs
