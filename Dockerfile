FROM python:3.12-slim
COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt '/source[s3]' \
    && rm -r /source \
    && useradd --create-home tracejury
USER tracejury
# Compiling the secret scanner's rules takes seconds, which each new container would spend on its first secret.
RUN python -c 'import kingfisher_sdk; kingfisher_sdk.Scanner()'
EXPOSE 8000
ENTRYPOINT ["tracejury"]
CMD ["worker"]
