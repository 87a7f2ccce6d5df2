// Package importer turns existing config files, and the conf values of openstack-helm's charts, into PodConfigs.
// Credentials go into a Secret beside them, since more people may read a PodConfig than the file that they came from.
package importer
