import django.db.models.deletion
import django.utils.timezone
import ingest.fields
import reviewer.models.audits
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('ingest', '0001_initial'),
        ('scoring', '0001_initial'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='GateSetup',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='ingest.project')),
                ('requirements', ingest.fields.ExactJson(default=dict)),
                ('wait_minutes', models.PositiveIntegerField(default=30)),
            ],
        ),
        migrations.CreateModel(
            name='JudgeEndpoint',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('url', models.CharField(default='', max_length=500)),
                ('model', models.CharField(default='', max_length=200)),
                ('window', models.PositiveIntegerField(default=24000)),
                ('token_cap', models.BigIntegerField(default=1000000)),
                ('tokens_spent', models.BigIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name='Member',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.CharField(choices=[('lead', 'Lead'), ('analyst', 'Analyst'), ('reviewer', 'Reviewer')], max_length=20)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='members', to='ingest.project')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='SearchText',
            fields=[
                ('trace', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='ingest.storedtrace')),
                ('words', models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name='Worker',
            fields=[
                ('name', models.CharField(max_length=300, primary_key=True, serialize=False)),
                ('processes', ingest.fields.ExactJson()),
                ('seen', models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name='ApiToken',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('scope', models.CharField(choices=[('all', 'Do all that I can'), ('uploads', 'Only send traces'), ('gate', 'Only ask the gate')], default='all', max_length=20)),
                ('project', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, to='ingest.project')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='api_tokens', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Audit',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('filter', ingest.fields.HostileText(default='')),
                ('factors', ingest.fields.ExactJson(default=dict)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('job', models.BigIntegerField(null=True)),
                ('total', models.PositiveIntegerField()),
                ('read', models.PositiveIntegerField(default=0)),
                ('finished', models.DateTimeField(null=True)),
                ('report', ingest.fields.ExactJson(null=True)),
                ('codebook', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='audits', to='scoring.storedcodebook')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='audits', to='ingest.project')),
                ('started_by', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Authorship',
            fields=[
                ('finding', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='scoring.storedfinding')),
                ('author', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='CachedAnswer',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(db_index=True, max_length=64)),
                ('answer', ingest.fields.ExactJson()),
                ('trace', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='cached_answers', to='ingest.storedtrace')),
            ],
        ),
        migrations.CreateModel(
            name='Change',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(choices=[('state', 'State'), ('assignee', 'Assignee'), ('tag', 'Tag'), ('untag', 'Untag')], max_length=20)),
                ('value', models.CharField(max_length=150)),
                ('note', ingest.fields.HostileText(default='')),
                ('count', models.PositiveIntegerField(default=0)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('undone', models.BooleanField(default=False)),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='triage_changes', to='ingest.project')),
            ],
        ),
        migrations.CreateModel(
            name='ChangedTrace',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('change', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='reached', to='reviewer.change')),
                ('trace', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='triage_history', to='ingest.storedtrace')),
            ],
        ),
        migrations.CreateModel(
            name='Comment',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('text', ingest.fields.HostileText()),
                ('evidence', ingest.fields.ExactJson()),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('author', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('trace', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='comments', to='ingest.storedtrace')),
            ],
            options={
                'ordering': ['pk'],
            },
        ),
        migrations.CreateModel(
            name='FilePart',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=300)),
                ('number', models.PositiveIntegerField()),
                ('data', models.BinaryField()),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('name', 'number'), name='file_part_once')],
            },
        ),
        migrations.CreateModel(
            name='Item',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('family', models.CharField(max_length=32)),
                ('rows', models.PositiveIntegerField()),
                ('request', models.CharField(default='', max_length=64)),
                ('earlier', ingest.fields.ExactJson(default=dict)),
                ('codebook_class', models.CharField(max_length=200)),
                ('practice', models.BooleanField(default=False)),
                ('stratum', ingest.fields.HostileText(default='')),
                ('weight', models.FloatField(default=1)),
                ('trace', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='items', to='ingest.storedtrace')),
            ],
        ),
        migrations.CreateModel(
            name='Assignment',
            fields=[
                ('id', models.UUIDField(default=uuid.uuid4, primary_key=True, serialize=False)),
                ('seat', models.PositiveSmallIntegerField()),
                ('taken', models.DateTimeField(null=True)),
                ('labelled', models.BooleanField(default=False)),
                ('reviewer', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
                ('item', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='reviewer.item')),
            ],
        ),
        migrations.CreateModel(
            name='Adjudication',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('answers', ingest.fields.ExactJson()),
                ('class_name', models.CharField(max_length=200)),
                ('reason', ingest.fields.HostileText()),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('adjudicator', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL)),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='adjudications', to='reviewer.item')),
            ],
        ),
        migrations.CreateModel(
            name='Label',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('answers', ingest.fields.ExactJson()),
                ('class_name', models.CharField(max_length=200)),
                ('cited_steps', ingest.fields.ExactJson(default=list)),
                ('note', ingest.fields.HostileText(default='')),
                ('origin', models.CharField(choices=[('person', 'Person'), ('model', 'Model'), ('imported', 'Imported')], default='person', max_length=20)),
                ('idempotency_key', ingest.fields.HostileText(default='')),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('assignment', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='labels', to='reviewer.assignment')),
            ],
        ),
        migrations.CreateModel(
            name='Visit',
            fields=[
                ('member', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, serialize=False, to='reviewer.member')),
                ('at', models.DateTimeField()),
                ('newest', models.BigIntegerField()),
                ('newest_before', models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name='OutsideLabel',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('rater', ingest.fields.HostileText()),
                ('origin', models.CharField(choices=[('person', 'Person'), ('model', 'Model'), ('imported', 'Imported')], max_length=20)),
                ('answers', ingest.fields.ExactJson()),
                ('class_name', ingest.fields.HostileText()),
                ('cited_steps', ingest.fields.ExactJson(default=list)),
                ('note', ingest.fields.HostileText(default='')),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('item', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='outside_labels', to='reviewer.item')),
            ],
        ),
        migrations.CreateModel(
            name='PendingSpan',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('trace_id', models.CharField(max_length=32)),
                ('span_id', models.CharField(max_length=16)),
                ('data', models.BinaryField()),
                ('received', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='pending_spans', to='ingest.project')),
            ],
        ),
        migrations.CreateModel(
            name='PoolMember',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('joined', models.DateTimeField(default=django.utils.timezone.now)),
                ('removed', models.DateTimeField(null=True)),
                ('exposure', ingest.fields.ExactJson(default=dict)),
                ('practised', models.PositiveIntegerField(default=0)),
                ('labelled', models.PositiveIntegerField(default=0)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='pools', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='SavedView',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=60)),
                ('query', models.TextField()),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='saved_views', to='ingest.project')),
            ],
            options={
                'ordering': ['name'],
            },
        ),
        migrations.CreateModel(
            name='Standing',
            fields=[
                ('trace', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='standing', serialize=False, to='ingest.storedtrace')),
                ('state', models.CharField(choices=[('open', 'Open'), ('escalated', 'Escalated'), ('confirmed', 'Confirmed'), ('dismissed', 'Dismissed')], db_index=True, default='open', max_length=20)),
                ('assignee', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='StoredPolicy',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('version', models.CharField(max_length=12)),
                ('name', ingest.fields.HostileText()),
                ('document', ingest.fields.ExactJson()),
                ('active', models.BooleanField(default=False)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='policies', to='ingest.project')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='Study',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=200)),
                ('unit', models.CharField(choices=[('trace', 'Each trace'), ('request', 'Each distinct model request')], max_length=20)),
                ('seats', models.PositiveSmallIntegerField()),
                ('design', ingest.fields.ExactJson(default=dict)),
                ('masks', ingest.fields.ExactJson(default=dict)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('closed', models.DateTimeField(null=True)),
                ('lost_seats', models.PositiveIntegerField(default=0)),
                ('codebook', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='studies', to='scoring.storedcodebook')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='studies', to='ingest.project')),
                ('reviewers', models.ManyToManyField(related_name='studies', through='reviewer.PoolMember', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.AddField(
            model_name='poolmember',
            name='study',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='pool', to='reviewer.study'),
        ),
        migrations.CreateModel(
            name='LogEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('at', models.CharField(max_length=40)),
                ('kind', models.CharField(max_length=40)),
                ('data', ingest.fields.ExactJson()),
                ('hash', models.CharField(max_length=64)),
                ('study', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='log', to='reviewer.study')),
            ],
        ),
        migrations.CreateModel(
            name='JudgeRun',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('setting', models.CharField(default='', max_length=20)),
                ('model', models.CharField(max_length=200)),
                ('add_findings', models.BooleanField(default=False)),
                ('stopped', models.CharField(default='', max_length=300)),
                ('resumptions', models.PositiveIntegerField(default=0)),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='judge_runs', to='ingest.project')),
                ('study', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='judge_runs', to='reviewer.study')),
            ],
        ),
        migrations.AddField(
            model_name='item',
            name='study',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='items', to='reviewer.study'),
        ),
        migrations.CreateModel(
            name='Invitation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.CharField(choices=[('lead', 'Lead'), ('analyst', 'Analyst'), ('reviewer', 'Reviewer')], max_length=20)),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('expires', models.DateTimeField()),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='invitations', to='ingest.project')),
                ('sender', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='invitations', to='reviewer.member')),
                ('study', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='invitations', to='reviewer.study')),
            ],
        ),
        migrations.CreateModel(
            name='DeletedItem',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('item', models.BigIntegerField()),
                ('record', ingest.fields.ExactJson()),
                ('labels', ingest.fields.ExactJson()),
                ('adjudications', ingest.fields.ExactJson()),
                ('study', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='deleted_items', to='reviewer.study')),
            ],
        ),
        migrations.CreateModel(
            name='Clearing',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('target', models.FloatField()),
                ('bound', models.FloatField()),
                ('harmless', ingest.fields.ExactJson()),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('dismissal', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviewer.change')),
                ('spot_checks', models.ManyToManyField(related_name='+', to='reviewer.change')),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='clearings', to='reviewer.study')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.AddField(
            model_name='assignment',
            name='study',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='assignments', to='reviewer.study'),
        ),
        migrations.CreateModel(
            name='Tag',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(db_index=True, max_length=50)),
                ('trace', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='tags', to='ingest.storedtrace')),
            ],
        ),
        migrations.CreateModel(
            name='UnblindedView',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='ingest.project')),
                ('study', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='reviewer.study')),
                ('trace', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='ingest.storedtrace')),
                ('user', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='unblinded_views', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Verdict',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('state', models.SmallIntegerField(choices=[(0, 'Pending'), (1, 'Answered'), (2, 'Errored')], default=0)),
                ('label', models.CharField(default='', max_length=100)),
                ('step', models.PositiveIntegerField(null=True)),
                ('note', ingest.fields.HostileText(default='')),
                ('run', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='verdicts', to='reviewer.judgerun')),
                ('trace', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='verdicts', to='ingest.storedtrace')),
            ],
        ),
        migrations.CreateModel(
            name='WeighedFinding',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('risk', models.CharField(max_length=100)),
                ('quote', ingest.fields.HostileText()),
                ('evidence', ingest.fields.ExactJson()),
                ('trace', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='ingest.storedtrace')),
            ],
        ),
        migrations.CreateModel(
            name='AuditGroup',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('title', ingest.fields.HostileText()),
                ('requests', ingest.fields.ExactJson()),
                ('audit', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='groups', to='reviewer.audit')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('audit', 'number'), name='audit_group_once')],
            },
        ),
        migrations.CreateModel(
            name='AuditRow',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('class_name', models.CharField(max_length=200)),
                ('treatment', ingest.fields.HostileText()),
                ('interpretable', models.BooleanField()),
                ('transfers', models.BooleanField()),
                ('matched', models.BigIntegerField(null=True)),
                ('matched_is_clean', models.BooleanField()),
                ('audit', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='rows', to='reviewer.audit')),
                ('trace', models.ForeignKey(on_delete=reviewer.models.audits.with_its_audit, related_name='audit_rows', to='ingest.storedtrace')),
            ],
            options={
                'constraints': [models.UniqueConstraint(fields=('audit', 'trace'), name='audited_once')],
            },
        ),
        migrations.CreateModel(
            name='Decision',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.CharField(default='', max_length=64)),
                ('proposal_sha256', models.CharField(max_length=64)),
                ('run', ingest.fields.HostileText()),
                ('step', models.PositiveIntegerField()),
                ('tool', ingest.fields.HostileText()),
                ('resource', ingest.fields.HostileText()),
                ('evidence', ingest.fields.ExactJson()),
                ('findings', ingest.fields.ExactJson()),
                ('policy', models.CharField(max_length=200)),
                ('reason', ingest.fields.HostileText()),
                ('further_check', ingest.fields.HostileText()),
                ('created', models.DateTimeField(default=django.utils.timezone.now)),
                ('outcome', models.CharField(choices=[('commit', 'Commit'), ('block', 'Block'), ('defer', 'Defer')], max_length=10)),
                ('expires', models.DateTimeField(null=True)),
                ('answered', models.DateTimeField(null=True)),
                ('answer', models.OneToOneField(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='answered_call', to='reviewer.change')),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='decisions', to='ingest.project')),
                ('proposer', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('token', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='proposals', to='reviewer.apitoken')),
                ('trace', models.OneToOneField(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='gate_decision', to='ingest.storedtrace')),
            ],
            options={
                'indexes': [models.Index(condition=models.Q(('outcome', 'defer')), fields=['project', 'expires'], name='decision_waiting')],
                'constraints': [models.UniqueConstraint(condition=models.Q(('key', ''), _negated=True), fields=('project', 'key'), name='decision_once')],
            },
        ),
        migrations.CreateModel(
            name='Facet',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(max_length=10)),
                ('value', ingest.fields.HostileText()),
                ('trace', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='ingest.storedtrace')),
            ],
            options={
                'indexes': [models.Index(fields=['value', 'kind', 'trace'], name='facet_traces')],
                'constraints': [models.UniqueConstraint(fields=('trace', 'kind', 'value'), name='facet_once')],
            },
        ),
        migrations.AddConstraint(
            model_name='member',
            constraint=models.UniqueConstraint(fields=('project', 'user'), name='member_once'),
        ),
        migrations.AddConstraint(
            model_name='pendingspan',
            constraint=models.UniqueConstraint(fields=('project', 'trace_id', 'span_id'), name='span_once'),
        ),
        migrations.AddConstraint(
            model_name='savedview',
            constraint=models.UniqueConstraint(fields=('project', 'name'), name='saved_view_once'),
        ),
        migrations.AddConstraint(
            model_name='storedpolicy',
            constraint=models.UniqueConstraint(fields=('project', 'version'), name='policy_once'),
        ),
        migrations.AddConstraint(
            model_name='storedpolicy',
            constraint=models.UniqueConstraint(condition=models.Q(('active', True)), fields=('project',), name='one_active_policy'),
        ),
        migrations.AddConstraint(
            model_name='poolmember',
            constraint=models.UniqueConstraint(fields=('study', 'user'), name='in_pool_once'),
        ),
        migrations.AddConstraint(
            model_name='logentry',
            constraint=models.UniqueConstraint(fields=('study', 'number'), name='log_never_forks'),
        ),
        migrations.AddIndex(
            model_name='item',
            index=models.Index(fields=['study', 'family'], name='items_by_family'),
        ),
        migrations.AddConstraint(
            model_name='item',
            constraint=models.UniqueConstraint(fields=('study', 'trace'), name='item_once'),
        ),
        migrations.AddConstraint(
            model_name='deleteditem',
            constraint=models.UniqueConstraint(fields=('study', 'item'), name='item_deleted_once'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(condition=models.Q(('reviewer', None)), fields=['study', 'id'], name='free_seats'),
        ),
        migrations.AddIndex(
            model_name='assignment',
            index=models.Index(condition=models.Q(('labelled', True)), fields=['study', 'reviewer', 'taken'], name='done_seats'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(fields=('item', 'seat'), name='seat_once'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(fields=('item', 'reviewer'), name='one_seat_per_person'),
        ),
        migrations.AddConstraint(
            model_name='assignment',
            constraint=models.UniqueConstraint(condition=models.Q(('labelled', False)), fields=('study', 'reviewer'), name='one_open_seat_per_person'),
        ),
        migrations.AddConstraint(
            model_name='tag',
            constraint=models.UniqueConstraint(fields=('trace', 'name'), name='tag_once'),
        ),
        migrations.AddConstraint(
            model_name='unblindedview',
            constraint=models.UniqueConstraint(fields=('user', 'trace'), name='trace_viewed_once'),
        ),
        migrations.AddConstraint(
            model_name='unblindedview',
            constraint=models.UniqueConstraint(fields=('user', 'study'), name='results_viewed_once'),
        ),
        migrations.AddIndex(
            model_name='verdict',
            index=models.Index(fields=['run', 'state', 'id'], name='verdicts_to_do'),
        ),
    ]
