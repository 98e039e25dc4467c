FROM python:3.11-slim-bookworm AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PATH=/opt/whatif/bin:$PATH
WORKDIR /source
RUN python -m venv /opt/whatif

# The dependencies come first, so that a change to the source does not fetch them again.
COPY pyproject.toml constraints.txt ./
RUN python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" > requirements.txt \
    && pip install -c constraints.txt -r requirements.txt

COPY README.md ./
COPY app app
COPY model model
COPY whatif whatif
COPY workers workers
RUN pip install --no-deps .


FROM python:3.11-slim-bookworm
ENV PATH=/opt/whatif/bin:$PATH PYTHONUNBUFFERED=1 WHATIF_HOME=/var/lib/whatif
RUN useradd --uid 10001 --user-group --create-home whatif \
    && install -d -o whatif -g whatif -m 700 /var/lib/whatif
COPY --from=build /opt/whatif /opt/whatif
USER 10001:10001
WORKDIR /home/whatif
VOLUME /var/lib/whatif
EXPOSE 8000
ENTRYPOINT ["whatif"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
