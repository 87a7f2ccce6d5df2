// Package migrate moves a Promise's static dependencies into its pipelines. It builds an image that holds them and a
// few shell scripts. One script runs first in each pipeline that reads the dependencies, and writes them where Kratix
// used to. Another runs last, and gives the file a name that no other Promise uses.
package migrate
