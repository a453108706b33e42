// Package folderlock tells a folder that a live server is using from one that a killed server left.
package folderlock
