// Package migrate moves a Promise's static dependencies into its pipelines. It builds an image that writes them
// to the path where Kratix used to, and puts that image first in each pipeline that reads them.
package migrate
