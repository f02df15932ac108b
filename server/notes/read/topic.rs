//! What a heading says that its section is about, in the languages that teams write records in.

use serde::{Deserialize, Serialize};

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::text::squash;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::notes) enum Topic {
    Status,
    Decision,
    Summary,
    /// What is proposed or how it is done, in a page that has no heading for its decision.
    Solution,
    Context,
    Rationale,
    Consequences,
    /// Options that were weighed; the chosen one may be among them.
    Options,
    Rejected,
    Example,
    Links,
    /// Who wrote the page, and when.
    Metadata,
    /// Only the minutes of a meeting have these.
    Meeting,
    Other,
}

/// Headings, parted by commas. Letter case, blanks and punctuation make no difference.
const HEADINGS: &[(Topic, &str)] = &[
    (
        Topic::Status,
        "status, decision status, adr status, current status, statut, état, estado, estatus, stato, \
         situação, stav, tila, durum, статус, стан, ステータス, 状態, 状态, 狀態, 상태, trạng thái",
    ),
    (
        Topic::Decision,
        "decision, decisions, decision outcome, decision made, decision taken, decision summary, \
         decision statement, final decision, our decision, proposed decision, chosen option, \
         chosen solution, chosen approach, selected option, selected solution, what we decided, \
         entscheidung, entscheidungen, beschluss, entscheidungsergebnis, ergebnis der entscheidung, \
         décision, décisions, décision prise, résultat de la décision, solution retenue, \
         option retenue, decisión, decisiones, decisión tomada, resultado de la decisión, decisão, \
         decisões, resultado da decisão, decisione, besluit, beslissing, beslutning, beslut, päätös, \
         decyzja, rozhodnutí, karar, решение, принятое решение, рішення, 決定, 決定事項, 決定内容, \
         意思決定, 决策, 决定, 決策, 决策结果, 결정, 결정 사항, quyết định, keputusan",
    ),
    (
        Topic::Summary,
        "summary, tldr, abstract, executive summary, what, zusammenfassung, résumé, resumen, resumo, \
         samenvatting, sammendrag, 概要, 要約, 摘要, 요약",
    ),
    (
        Topic::Solution,
        "proposal, solution, proposed solution, proposed design, proposed change, proposed changes, \
         recommendation, conclusion, resolution, outcome, approach, rule, root cause, lösung, ergebnis, \
         proposition, propuesta, solución, proposta, solução, 結論, 结论, 方針, 결론",
    ),
    (
        Topic::Context,
        "context, background, problem, problem statement, problem description, motivation, issue, \
         decision drivers, drivers, forces, current state, current situation, status quo, kontext, \
         hintergrund, problemstellung, ausgangslage, contexte, problème, contexto, problema, contesto, \
         achtergrond, kontekst, bakgrunn, bakgrund, baggrund, tausta, bağlam, контекст, проблема, \
         コンテキスト, 背景, 文脈, 課題, 上下文, 배경, 맥락, 컨텍스트, bối cảnh, konteks",
    ),
    (
        Topic::Rationale,
        "rationale, why, reasoning, reasons, justification, decision rationale, begründung, \
         justificación, justificativa, motivazione, onderbouwing, begrunnelse, uzasadnienie, \
         обоснование, 理由, 根拠, 근거, 이유",
    ),
    (
        Topic::Consequences,
        "consequences, consequence, positive consequences, negative consequences, implications, \
         trade-offs, drawbacks, risks, konsequenzen, auswirkungen, folgen, conséquences, \
         consecuencias, consequências, conseguenze, gevolgen, consequenties, konsekvenser, seuraukset, \
         konsekwencje, důsledky, sonuçlar, последствия, наслідки, 結果, 影響, 后果, 影响, 결과, 영향",
    ),
    (
        Topic::Options,
        "options, option, considered options, options considered, possible solutions, \
         pros and cons of the options, pros and cons of options, optionen, betrachtete optionen, \
         options envisagées, options considérées, solutions envisagées, opciones, opción, \
         opciones consideradas, opções, opção, opções consideradas, opzioni, opties, варианты, вариант, \
         選択肢, 検討した選択肢, 选项, 方案, 고려한 옵션",
    ),
    (
        Topic::Rejected,
        "non-goals, out of scope, prior art, 代替案, 検討した代替案, 却下した案, 备选方案, 替代方案, 대안, \
         альтернативы, рассмотренные альтернативы",
    ),
    (
        Topic::Example,
        "beispiel, beispiele, exemple, exemples, ejemplo, ejemplos, exemplo, exemplos, esempio, \
         voorbeeld, eksempel, пример, примеры, 例, 示例, 예시",
    ),
    (
        Topic::Links,
        "links, references, related, related decisions, related adrs, see also, liens, références, \
         verweise, referenzen, enlaces, referencias, referências, ссылки, 参考, 関連, 참고",
    ),
    (
        Topic::Metadata,
        "metadata, date, author, authors, deciders, decision makers, contributors, changelog, \
         revision history, table of contents, contents, recurrences, datum, autoren, auteurs, \
         contributeurs, fecha, autores, 日付, 日期",
    ),
    (
        Topic::Meeting,
        "agenda, attendees, attendance, minutes, tagesordnung, ordre du jour, 議題, 出席者",
    ),
];

static TOPICS: LazyLock<FxHashMap<String, Topic>> = LazyLock::new(|| {
    let pairs = HEADINGS.iter().flat_map(|&(topic, headings)| {
        headings
            .split(',')
            .map(move |heading| (squash(heading), topic))
    });
    pairs.collect()
});

/// Words that tell the topic wherever they stand in a heading.
const KEYWORDS: &[(&str, Topic)] = &[
    ("rejected", Topic::Rejected),
    ("discarded", Topic::Rejected),
    ("not chosen", Topic::Rejected),
    ("why not", Topic::Rejected),
    ("verworfen", Topic::Rejected),
    ("rejeté", Topic::Rejected),
    ("descartad", Topic::Rejected),
    ("alternativ", Topic::Options),
    ("considered", Topic::Options),
    ("example", Topic::Example),
];

impl Topic {
    /// Reads `2. Decision`, `The decision`, `Decision 3: Use X` and `Context and scope` alike.
    pub(in crate::notes) fn of(heading: &str) -> Self {
        let lower = heading.to_lowercase();
        let keyword = || {
            let mut keywords = KEYWORDS.iter();
            keywords.find_map(|&(word, topic)| lower.contains(word).then_some(topic))
        };
        Self::exactly(&lower)
            .or_else(|| Self::exactly(opening_words(&lower)))
            .or_else(keyword)
            .unwrap_or(Self::Other)
    }

    /// The topic of words that are a known heading and no more.
    pub(in crate::notes) fn exactly(words: &str) -> Option<Self> {
        let squashed = squash(words);
        let bare = squashed.trim_matches(char::is_numeric);
        TOPICS
            .get(bare)
            .or_else(|| TOPICS.get(bare.strip_prefix("the")?))
            .copied()
    }
}

/// A heading up to its first punctuation or "and", without a letter that numbers it.
fn opening_words(heading: &str) -> &str {
    let heading = heading.trim_start_matches(|it: char| !it.is_alphabetic());
    let mut lead = heading
        .split([':', '：', '(', '（', '—', '–', '/', '&', ',', '.'])
        .next()
        .unwrap_or(heading);
    for joint in [" - ", " and ", " und ", " et ", " y ", " e ", "と"] {
        lead = lead.split(joint).next().unwrap_or(lead);
    }
    match lead.trim_end().rsplit_once(' ') {
        Some((words, letter)) if letter.len() == 1 => words,
        _ => lead,
    }
}
