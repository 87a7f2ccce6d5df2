// Package oslo reads config files with the real oslo.config, as a service would.
package oslo
