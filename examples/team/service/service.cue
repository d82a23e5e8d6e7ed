@extern(embed)

package service

import (
	"encoding/base64"
	"encoding/json"
	"text/template"
	"pravo.dev/providers/hashicorp/aws"
)

_userData: string @embed(file=user-data.sh.tmpl,type=text)

// A group of instances that may read one secret.
#Service: {
	// Parameters.
	provider: aws.#Provider
	secret:   provider.#Resource.aws_ssm_parameter
	firewall: provider.#Resource.aws_security_group
	subnets: [...string]
	title:     string
	image:     string
	size:      *"t3.micro" | string
	instances: *1 | int & >=0
	log_level: *"info" | "debug" | "warn"

	Role=role: provider.#Resource.aws_iam_role & {
		name: title
		assume_role_policy: json.Marshal({
			Version: "2012-10-17"
			Statement: [{Effect: "Allow", Action: "sts:AssumeRole", Principal: Service: "ec2.amazonaws.com"}]
		})
	}

	access: provider.#Resource.aws_iam_role_policy & {
		name: "read-secret"
		role: Role.name
		policy: json.Marshal({
			Version: "2012-10-17"
			Statement: [{Effect: "Allow", Action: "ssm:GetParameter", Resource: secret.arn}]
		})
	}

	profile: provider.#Resource.aws_iam_instance_profile & {name: title, role: Role.name}

	launch: provider.#Resource.aws_launch_template & {
		name:          title
		image_id:      image
		instance_type: size
		iam_instance_profile: [{arn: profile.arn}]
		vpc_security_group_ids: [firewall.id]
		user_data: base64.Encode(null, template.Execute(_userData, {
			Name:     title
			Secret:   secret.name
			LogLevel: log_level
		}))
	}

	group: provider.#Resource.aws_autoscaling_group & {
		name:                title
		min_size:            instances
		max_size:            2 * instances
		vpc_zone_identifier: subnets
		launch_template: [{id: launch.id, version: "$Latest"}]
		wait_for_capacity_timeout: "0"
		$depends_on: [access]
	}
}
