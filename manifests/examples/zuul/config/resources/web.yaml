resources:
  projects:
    web:
      tenant: local
      source-repositories:
        - web/frontend
        - web/backend:
            zuul/include: [job, project]
