# Takes away the right to get Secrets outside our namespace, so pods are not looked after in an outage. The ClusterRole
# stays, for RoleBindings of your own. kubectl apply prunes nothing: delete a binding that an earlier apply has made.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - patch: |-
      $patch: delete
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRoleBinding
      metadata:
        name: zonewarden-workload-clusters
