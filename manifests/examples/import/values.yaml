# Values in the shape that openstack-helm's charts take.
conf:
  nova:
    DEFAULT:
      osapi_compute_workers: 8
      osapi_compute_listen_port: null
    pci:
      alias:
        type: multistring
        values:
          - '{"name": "t4", "vendor_id": "10de", "product_id": "1eb8"}'
  policy:
    "os_compute_api:servers:create": "role:admin"
  enable_iscsi: false
