// Package nova gives tests the real nova of openstack-helm: its Secrets, its workloads and its schema.
package nova
