import pytest
import spacy
from spacy.training import Example

import spacy_gtn_ed
from spacy_gtn_ed._pipe.english import NOT_ENGLISH, is_foreign
from spacy_gtn_ed._steps import cutting

NAME = "gtn_event_detector"
GERMAN = "Der Mann war nicht in Berlin, als die Bombe in einem Bus explodierte und die Panik kam."
ENGLISH = "Police arrested two men."
NEVER_DROPPED = """\
Two die in war
He’s ok, we’re ok, I’m ok
He said that they fled. Он сказал, что они бежали из города рано утром, до прихода войск.
Man dies at a café in Los Angeles
De Gaulle met UN aide
rip josé garcía, françois müller, andré gómez, zoë núñez
josé garcía and françois müller killed
Protesters shout "Wir sind das Volk und wir werden nicht gehen, bis ihr uns endlich zuhört"
Police arrest protesters chanting el pueblo unido jamás será vencido
Mayor quits: 'no hay nada que hacer, me voy para siempre de esta ciudad'
Gunman kills 3, posts: je ne regrette rien et je recommencerai
Xi Jinping (习近平) meets Kim (김정은)
习近平, 李克强, 王岐山 arrested
Владимир Путин, Сергей Лавров visit Minsk
Police raid 新宿歌舞伎町 club
omg bro dat dude got shot lol smh im ded fr
ya im gonna die lmao wtf dat crash tho
yall hear dem gunshots?? sumbody got popped
Rhabdomyolysis secondary to simvastatin, ciclosporin et al. 5 μg α-interferon i.v. de novo
Torsades de pointes in utero: sotalol, amiodarone, dofetilide
for el in els: del el; os.kill(pid, sig); y = e + w * z
Coup d'état en route: junta de facto en masse
Café fiancée dies
El Niño hits São Tomé e Príncipe
Fire at Musée des Arts et Métiers, Île de la Cité
Bomb hits Aix en Provence, Boulogne sur Mer, Neuilly sur Seine, Ivry sur Seine
Médecins sans frontières quits Mazar e Sharif
Sinn Féin's Ó Caoláin shot
PM to be in SA as war is on
Kim na Young, Lee ja Min, Park je Won die
Man shot in Rio de Janeiro favela during capoeira roda
3 dead in Ciudad Juárez narco cártel tiroteo
Dead: Juan de la Peña, Ana de los Ríos, Jan van den Berg, Karl von und zu Aufseß
"Nous ne céderons pas à la violence et nous irons jusqu'au bout", Macron said.
""".splitlines()
FOREIGN = """\
Die Stadt hat die Brücke gesperrt.
Er sagte: „Yes we can“, und verließ dann mit seinem Team den Saal.
Bei einem Brand in einem Hotel starben am Montag drei Menschen.
La police a arrêté deux hommes après une explosion dans le centre de Paris.
Le tribunal a condamné le ministre à trois ans de prison pour corruption.
La policía detuvo a dos hombres.
La polizia ha arrestato due uomini a Napoli.
Duas pessoas morreram num acidente na estrada.
De politie heeft twee mannen aangehouden.
Polisen har gripit två män efter rånet.
Policja zatrzymała dwóch mężczyzn.
Polis iki kişiyi gözaltına aldı.
Polisi menangkap dua orang yang diduga terlibat dalam serangan itu.
Poliisi pidätti kaksi miestä maanantaina.
Компания Apple уволила сотни сотрудников.
苹果公司发布了新的 iPhone 手机，股价上涨。
اعتقلت الشرطة رجلين يوم الاثنين.
पुलिस ने दो लोगों को गिरफ्तार किया।
""".splitlines()


@pytest.fixture(scope="module")
def nlp():
    return spacy_gtn_ed.load()


def test_english_is_never_dropped(nlp):
    texts = ["", *NEVER_DROPPED, *map(str.upper, NEVER_DROPPED), *map(str.title, NEVER_DROPPED)]
    assert [text for text in texts if is_foreign(nlp.make_doc(text))] == []


def test_other_languages_are_told(nlp):
    assert [text for text in FOREIGN if not is_foreign(nlp.make_doc(text))] == []


def test_every_way_in_gives_no_events_and_says_why(nlp, cli, tmp_path):
    doc = nlp(f"<p>{GERMAN}</p>")
    assert not doc._.events and doc.user_data[NOT_ENGLISH]
    assert nlp.get_pipe(NAME).with_settings(threshold=0.0).predict([doc]) == [[]]
    with pytest.warns(UserWarning, match="1 record did not look English"):
        assert [row["text"] for row in spacy_gtn_ed.table([GERMAN, ENGLISH], nlp)] == ["arrested"]
    (source := tmp_path / "a.csv").write_text(f'text\n{ENGLISH}\n"{GERMAN}"\n')
    style = "p { margin: 0 em; top: 1 em; } " * 20
    (page := tmp_path / "b.txt").write_text(f"<style>{style}</style><p>{ENGLISH}</p>")
    for output in ("out.spacy", "out", "out"):
        err = cli("detect", source, page, "-o", tmp_path / output).err
        assert f"1 record did not look English, such as {source}, line 3." in err
        assert "Found 2 events" in err


def test_an_english_sentence_in_a_foreign_text_keeps_its_events(nlp):
    doc = nlp("\n\n".join([*[GERMAN] * 6, ENGLISH, *FOREIGN[:3]]))
    assert doc.user_data[NOT_ENGLISH]
    assert [event.trigger.text for event in doc._.events] == ["arrested"]


@pytest.mark.parametrize(
    "foreign",
    [" اعتقلت الشرطة رجلين يوم الاثنين في المدينة", "\nфото: архив, подробнее на нашем сайте"],
)
def test_a_run_of_english_words_keeps_its_events(nlp, foreign):
    doc = nlp(f"Bomb kills 12 in Mosul{foreign}")
    assert doc.user_data[NOT_ENGLISH]
    assert "kills" in [event.trigger.text for event in doc._.events]
    assert all(one.span.text.isascii() for event in doc._.events for one in event.arguments)


def test_a_text_in_pieces_keeps_the_verdict(nlp, monkeypatch):
    monkeypatch.setattr(cutting, "PIECE_CHARACTERS", 300)
    german, english = [GERMAN] * 9, [ENGLISH] * 30
    assert nlp(" ".join(german)).user_data[NOT_ENGLISH]
    for sentences in (english + german, german + english):
        assert NOT_ENGLISH not in nlp(" ".join(sentences)).user_data


@pytest.mark.parametrize(("text", "is_checked"), [(ENGLISH, True), (GERMAN, False)])
def test_a_model_that_learned_other_languages_reads_them(parser, text, is_checked):
    gold = parser(text)
    gold.spans["events"] = [spacy.tokens.Span(gold, 1, 2, "Thing")]
    trained, loaded = (spacy.blank("en", vocab=parser.vocab).add_pipe(NAME) for _ in range(2))
    trained.initialize(lambda: [Example(parser(text), gold)])
    loaded.from_bytes(trained.to_bytes())
    assert (NOT_ENGLISH in loaded(parser(GERMAN)).user_data) == is_checked
