// Package zuulweb reads zuul-web's REST API: the connections that Zuul has, and the tenants that it has loaded.
package zuulweb
