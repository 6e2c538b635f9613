apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - worker.yaml

labels:
  - pairs:
      app.kubernetes.io/name: textseam
    includeSelectors: true

# Add newName, with the place that you pushed the image to.
images:
  - name: textseam
    newTag: 0.1.0

# Any option of `textseam worker`. The files of the secret `textseam` are under /etc/textseam.
configMapGenerator:
  - name: textseam
    literals:
      - TEXTSEAM_BROKER=kafka:9092
      - TEXTSEAM_PREFIX=textseam
      - TEXTSEAM_MEMORY_BUDGET=2048
      # - TEXTSEAM_TLS_CA=/etc/textseam/ca.pem
      # - TEXTSEAM_SASL_MECHANISM=SCRAM-SHA-512
      # - TEXTSEAM_SASL_USERNAME=textseam
      # - TEXTSEAM_SASL_PASSWORD_FILE=/etc/textseam/password
