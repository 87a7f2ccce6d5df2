// Command valuesdoc writes the reference of the charts' values from the comments in each values.yaml.
package main
