apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - autoscaler.yaml
  - disruption-budget.yaml
images:
  # Built from the Dockerfile in this folder. Never reuse a tag: later pods would serve another release.
  - name: atc-intent
    newName: registry.example.com/atc-intent
    newTag: 0.1.0-release-1
