#include "core/base/Arguments.h"

#include <algorithm>
#include <optional>

namespace drey {

Result<QStringList> splitArguments(const QString& text)
{
    QStringList arguments;
    std::optional<QString> word;
    const auto append = [&word](QStringView more) {
        if (!word)
            word.emplace();
        word->append(more);
    };
    QChar quote;
    qsizetype quoteAt = 0;
    for (qsizetype i = 0; i < text.size(); ++i) {
        const QStringView rest = QStringView(text).mid(i);
        const QChar character = rest.front();
        const bool escapes = character == u'\\' && rest.size() > 1 && quote != u'\'';
        if (escapes && (rest[1] == u'\n' || rest.startsWith(u"\\\r\n"))) {
            i += rest[1] == u'\n' ? 1 : 2;
        } else if (escapes && (quote.isNull() || u"\"\\$`"_s.contains(rest[1]))) {
            append(rest.mid(1, 1));
            ++i;
        } else if (!quote.isNull() && character == quote) {
            quote = QChar();
        } else if (quote.isNull() && (character == u'\'' || character == u'"')) {
            quote = character;
            quoteAt = i;
            append({});
        } else if (quote.isNull() && character.isSpace()) {
            if (word)
                arguments << *std::exchange(word, std::nullopt);
        } else {
            append(rest.left(1));
        }
    }
    if (!quote.isNull())
        return fail(
            ErrorKind::BadInput,
            u"The quote %1 at character %2 is not closed. Close it, or put a backslash before it."_s.arg(
                quote, QString::number(quoteAt + 1)));
    if (word)
        arguments << *word;
    return arguments;
}

QString joinArguments(const QStringList& arguments)
{
    const auto isPlain = [](QChar character) {
        return character.isLetterOrNumber() || u"-_=+./:,@%"_s.contains(character);
    };
    QStringList words;
    for (QString argument : arguments) {
        const bool plain = !argument.isEmpty() && std::all_of(argument.cbegin(), argument.cend(), isPlain);
        words << (plain ? argument : u'\'' + argument.replace(u'\'', "'\\''"_L1) + u'\'');
    }
    return words.join(u' ');
}

} // namespace drey
