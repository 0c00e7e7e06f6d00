"""Words that say nothing about anyone, in the languages that the English checkpoints meet most."""

import regex

_LETTERS = regex.compile(r"[\p{L}\p{M}]+")


def _words(*lists: str) -> frozenset[str]:
    return frozenset(" ".join(lists).split())


TITLES = _words(
    "mr mrs ms mx miss dr prof professor sir madam dame rev herr frau mme mlle monsieur madame señor señora"
)
# They join the parts of a name, and are none by themselves.
PARTICLES = _words("al bin da das de del della den der di do dos du el ibn la le ten ter van von zu")

_FUNCTION_WORDS = """
    a about above across after again against all almost already also although always am among an and another any anybody
    anyone anything are aren around as at back be because been before behind being below between both but by can cannot
    could couldn d did didn do does doesn doing done down during each either else enough even ever every everybody
    everyone everything few for from further had hadn has hasn have haven having he her here hers herself him himself
    his how however i if im in inside instead into is isn it its itself just least less ll m many maybe me might mine
    more most much must my myself neither never next no nobody none nor not nothing now of off often on once one only
    onto or other others our ours out over own per perhaps quite rather re really s same shall she should since so some
    somebody someone something sometimes still such t than that the their theirs them themselves then there therefore
    these they this those though through thus to today together tomorrow tonight too towards u under unless until up
    upon ur us ve very via was wasn we well were weren what whatever when where whether which while who whoever whom
    whose why with within without would yesterday yet you your yours yourself
"""
_TALK = """
    afternoon ask asked bye call called cc cheers come contact cool dear evening fine fw fwd fyi get give go good
    goodbye got great hello help hey hi kind know let lol look make morning nah need night note oh ok okay please pls
    regards best ring said say see send sent sincerely sorry sure take tell thank thanks thx try unfortunately want warm
    welcome wishes write wrote yeah yep yes yo monday tuesday wednesday thursday friday saturday sunday january february
    september october november december
"""
_ROLES = """
    admin administrator agent anonymous applicant approver assignee assistant attorney author beneficiary board borrower
    boss bot boyfriend brother buyer caller candidate chair chairman child claimant client colleague company contractor
    counsel court creator customer dad daughter defendant director doctor driver employee employer family father friend
    girlfriend government guardian guest holder host husband inc judge landlord lawyer lead lender licensee limited llc
    ltd manager member mom mother mum nurse officer operator owner parent parties partner party patient payee payer
    people person plaintiff president reception recipient reporter requester resident respondent reviewer root sales
    secretary seller sender service sister spouse staff student supervisor supplier support system teacher team tenant
    user vendor wife witness
"""
_FIELDS = """
    account address agreement amount birth card city code com comment comments country data date debug description email
    error false family first firstname forename full fullname gender given id info invoice last lastname line login mail
    message middle name names net nickname none notes null number order org password phone priority qty quantity readme
    signed sku status subject surname text ticket title total true unknown username warning www
"""
_GERMAN = """
    aber alle allerdings als also am auch auf aus außerdem bei beim bereits bis bisher bitte da dabei daher damit danach
    dank danke dann das dass dem den denn der deshalb die dies diese dieser doch dort du durch eigentlich ein eine einem
    einen einer er es etwas für ganz geehrte geehrter gern gerne gestern grüße gut guten habe haben hallo hat heute hier
    hoffentlich ich ihm ihn ihnen ihr ihre immer ist ja jedoch jetzt kann kein keine können kunde leider liebe lieber
    man mehr mein meine mich mir mit muss nach natürlich nein nicht nichts nie noch nun nur ob oder ohne schon sehr sein
    seit sich sie sind sonst trotzdem über um und uns unser viele vielen vielleicht vom von vor war warum weil wenn wer
    wie wieder wir wird wo wurde zu zum zur
"""
_FRENCH = """
    à ai ainsi alors après assez au aucun aujourd aussi aux avant avec avez avons beaucoup bien bientôt bonjour bonsoir
    c ça car ce cela cependant ces cette cher chère chez comme comment cordialement dans déjà demain depuis des donc
    elle elles en encore enfin ensuite es est et été être hier hui ici il ils j jamais je l les leur lui mais maintenant
    malheureusement même merci mes moi mon n ne non nos notre nous ont ou où oui par parce parfois pas personne peu peut
    plus pour pourquoi pourtant puis qu quand que quel qui quoi rien salut sans se ses si sont sous souvent suis sur
    toujours tous tout très trop tu un une veuillez voici voilà vos votre vous y
"""
_SPANISH_AND_PORTUGUESE = """
    agora ahora ainda algo amanhã antes aquí así ayer buenas buenos como cómo con cuando depois desde después donde e é
    él ela ele ella ellos em entonces eso esta está este estoy eu favor foi gracias hasta hay hoje hola hoy infelizmente
    isso já las lo los mais mañana mas más meu mi minha muito muy nada não nosotros nunca o obrigada obrigado olá ontem
    os para pero por porque pues qué quizás saludos sempre sí siempre sin sobre su sus também también tengo todavía todo
    todos um una usted você ya
"""
_ITALIAN_AND_DUTCH = """
    adesso allora anche ancora buongiorno che ci ciao così domani dopo forse già gli grazie ho ieri io lei loro ma molto
    nel noi oggi perché però più poi purtroppo quando questa questo sono tutto voi als altijd bedankt beste bij dat deze
    dit een geen gisteren graag groeten heb heeft helaas het hij hoi ik maar met mijn misschien morgen naar niet nog
    nooit ook op uw vandaag voor wat wij zij zijn
"""
# Names when they have a capital, and otherwise far more often ordinary words.
ALSO_NAMES = _words("""
    ai al amber april art august autumn baker ball banks bell berry bill bird bishop black bob bond book bright brook
    brown bush butler case chance chase church clay cliff cook cross dale das dawn day dean di don drew du early ela
    ella elle faith field fields fox frank free gates gene glass gold grace grant gray green grey guy hall hand head
    hill ho holly hope house hui hunt hunter ivy jack joy july june key king knight lake lane law light lily little lo
    long love low ma mai major march mark marsh mason max may miles mills moon new north page park pat penny pool porter
    post power price ray read rice rich river rob rock rose ruby sharp short sky small snow south spring stone street
    strong su sue summer sun swift tu van wall ward waters way weeks wells west white will winter wise wolf won wood
    woods young
""")
NO_NAMES = _words(_ROLES, _FIELDS) | TITLES
_ENGLISH = _words(_FUNCTION_WORDS, _TALK)
_FOREIGN = _words(_GERMAN, _FRENCH, _SPANISH_AND_PORTUGUESE, _ITALIAN_AND_DUTCH) | PARTICLES
ORDINARY = (NO_NAMES | _ENGLISH | _FOREIGN) - ALSO_NAMES
_ONLY_GERMAN = _words(_GERMAN) - _words(_FRENCH, _SPANISH_AND_PORTUGUESE, _ITALIAN_AND_DUTCH) - _ENGLISH
_FEWEST_FOREIGN = 2


def letter_words(text: str) -> list[str]:
    return _LETTERS.findall(text)


def is_common(word: str) -> bool:
    """Whether a word, as it is written, is more likely a word of the language than a name."""
    folded = word.casefold()
    return folded in ORDINARY or (folded in ALSO_NAMES and word.islower())


def says_nothing(value: str) -> bool:
    """Whether a value has no digit, and no word but common ones."""
    return not any(map(str.isdigit, value)) and all(map(is_common, letter_words(value)))


def has_german(text: str) -> bool:
    """In German every noun has a capital."""
    return any(word.casefold() in _ONLY_GERMAN for word in letter_words(text))


def is_another_language(line: str) -> bool:
    """Whether more of its small words are of those other languages than are English."""
    words = {word.casefold() for word in letter_words(line)}
    return len((words & _FOREIGN) - _ENGLISH) >= max(_FEWEST_FOREIGN, len((words & _ENGLISH) - _FOREIGN) + 1)
