// Baseline serves the webhooks that the benchmark holds Inlay against, on the server that Inlay uses:
//
//	/defaulter  controller-runtime's typed defaulter, which is how most webhooks are written
//	/floor      reads the request and admits it
//	/fixed      reads the request and answers with the patch in --patch, which no webhook can beat
//
// The defaulter makes the edits that Inlay makes, with no config to look up and no file to render.
package main
