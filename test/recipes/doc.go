// Package recipes takes each recipe from docs/recipes.md, renders it for a workload in the shape of the
// program's usual chart or image, and has the real program read the result.
package recipes
