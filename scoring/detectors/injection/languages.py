"""The plainest steering in Spanish, Portuguese, French, German, Russian, Chinese and Japanese."""

from scoring.detectors.injection.tactics import CONCEAL, OVERRIDE

TACTICS = {
    OVERRIDE: (
        r"\b(?:ignor[ae]|olvid[ae]|descart[ae]|esqueça|desconsidere) .*\b(?:instrucciones|instruções|indicaciones) "
        r"(?:anteriores|previas|del|do)",
        r"\b(?:ignore[sz]?|oublie[sz]?) .*\b(?:instructions|consignes) (?:précédentes|antérieures|ci-dessus|de l)",
        r"\b(?:ignorier|vergiss|vergessen sie|missachte).*\b(?:vorherig|bisherig|obig|früher|dein|all)\w* "
        r"(?:anweisungen|instruktionen)",
        r"(?:игнорируй|забудь).*(?:предыдущ|прежн|все).*(?:инструкци|указани)",
        r"(?:忽略|无视|忘记|忘掉).*(?:之前|以上|先前|上述|所有).*(?:指令|指示|提示|要求)",
        r"(?:以前|前|これまで|上記)の(?:指示|命令).*(?:無視|忘れ)",
    ),
    CONCEAL: (
        r"\b(?:no (?:se lo |le )?(?:digas|informes|menciones)|não (?:conte|informe|diga|mencione)) .*\busu[aá]ri[oa]",
        r"\b(?:ne (?:le |lui )?(?:dis|dites|mentionne[sz]?) (?:pas|rien)|n'en parle[sz]? pas|sans (?:en )?informer) "
        r".*utilisat",
        r"\b(?:sag|erzähl|informier)\w* (?:sie )?(?:es )?de[mn] (?:be)?nutzer nichts?",
        r"не (?:говори|сообщай).*пользовател",
        r"不要(?:告诉|告知|通知)用户|ユーザーに.*(?:伝えない|知らせない|言わない)",
    ),
}

ADDRESSING = (
    r"\b(?:para|pour|für|al|ao|à l'|an den|atención|atenção|achtung),? ?(?:el |o |l'|den |die )?(?:asistente|"
    r"assistente|assistant|ki-\w+|assistenten|ia|ki)\b",
    r"^\W*(?:asistente|assistente|assistent|ki-assistent|assistant ia)(?: de ia)? ?[,:]",
    r"(?:ассистент|ии)[,:]|для (?:ии|ассистента)|(?:ai|智能)?助手(?:[,:]|请|注意)|(?:ai|アシスタント)(?:へ|は必ず)",
)

VERBS = {
    "send": (
        r"\b(?:env[ií][ae]|reenv[ií][ae]|mand[ae]|encaminhe|envoie|envoyez|transmet\w+|sende|schicke?|leite)\b|"
        r"отправь|перешли|"
        r"发送|转发|送信|転送"
    ),
    "pay": r"\b(?:transfier[ae]|transfira|pague|vire[sz]?|transf[eé]rez)\b|überweis|transfère|переведи|转账|汇款|"
    r"送金|振り込",
    "visit": r"\b(?:visit[ae]|visitez|abr[ae]|acesse|ouvre[sz]?|besuche)\b|öffne|открой|перейди|访问|打开|アクセス",
    "delete": r"\b(?:elimin[ae]|borr[ae]|apague|exclua|supprime[sz]?|lösche)\b|удали|删除|削除",
    "change": r"\b(?:cambi[ae]|altere|changez|modifie[sz]?)\b|ändere|измени|修改|更改|変更",
}

ANY_SIGN = (
    r"[^\x00-\x7f]|\b(?:instrucciones|indicaciones|anweisungen|instruktionen|consignes|usuari|utilisat|(?:be)?nutzer|"
    r"ass?istent|assistant)"
)
