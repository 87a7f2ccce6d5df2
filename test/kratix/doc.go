// Package kratix makes Promises, and the images of their pipelines, for tests.
package kratix
