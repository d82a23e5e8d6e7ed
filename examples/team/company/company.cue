// What every root agrees on.
package company

import "pravo.dev/pravo"

region: "us-east-1"

// Each root has a prefix of its own in one bucket.
states: {
	for root in ["network", "dev", "stage", "prod"] {
		(root): pravo.#S3State & {bucket: "acme-pravo-state", prefix: root, region: Region}
	}
}

let Region = region
